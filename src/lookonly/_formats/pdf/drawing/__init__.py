"""What a page draws besides its characters, as far as that bears on reading them."""
