"""Where live objects are (this process, a kernel, an importing subprocess) and how they are shown."""
