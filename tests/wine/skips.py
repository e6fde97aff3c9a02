"""The tests that do not run on Windows, or under Wine. Each entry is a glob for the end of a test's id."""

import os
from fnmatch import fnmatchcase

import wine

# What Wine 8 lacks and Windows has.
NOT_IN_WINE = {
    "reports no link as a link": [
        "test_a_way_out_is_denied_in_the_same_words_*final-{}-*",
        "test_a_way_out_is_denied_in_the_same_words_*absolute-{}-*",
        "test_a_way_out_leads_to_no_history*final-{}-*",
        "test_a_way_out_leads_to_no_history*absolute-{}-*",
        "test_a_link_is_followed_without_directory_handles_too*",
        "test_links_that_stay_inside_work*inside*",
        "test_links_that_stay_inside_work*to-sub*",
        "test_going_through_the_whole_root_shows_nothing_from_outside",
        "test_each_of_several_roots_is_reachable_and_nothing_between_them",
        "test_a_folder_swapped_for_a_link_during_calls_never_leads_out*",
        "test_a_link_out_of_the_root_is_refused_whether_or_not_it_leads_anywhere",
        "test_a_link_inside_the_root_is_followed",
        "test_the_wal_is_found_through_a_link_and_in_an_archive",
        "test_nothing_is_written_or_read_outside",
        "test_a_denied_file_stays_hidden_by_every_name*",
        "test_code_map.py::test_what_is_left_out_is_noted",
        "test_links_are_followed_but_never_in_a_loop_or_out",
        "test_a_glob_goes_through_a_link_that_it_names_if_that_stays_inside",
    ],
    "gives no final path of over 260 characters": [
        "test_a_path_may_be_longer_than_260_characters",
        "test_arguments_that_leave_no_room_are_refused",
    ],
    "does not hold a job to its memory limit": ["test_a_query_past_the_memory_limit_says_so"],
    "opens files too slowly": ["test_public_questions_find_their_paragraph*"],
    "cannot make a junction": ["test_a_junction_is_a_link"],
}

POSIX_ONLY = {
    "directory handles": ["test_a_swap_between_the_look_and_the_opening_is_refused*"],
    "descriptor passing": ["test_files_arrive_readable"],
    "fork": ["test_acall_works_in_a_forked_process", "test_a_forked_copy_is_free_of_what_its_parent_held*"],
    "names with line breaks": ["test_a_file_cannot_forge_a_footer_or_a_note"],
    "UTF-8 by default, in which this example writes": ["*released_examples.md:128]"],
    "FIFOs": [
        "test_a_failure_is_logged_and_returned*pipe.py*",
        "test_a_fifo_is_no_module",
        "test_an_unreadable_log_is_an_error*",
    ],
    "/dev": ["test_a_full_disk_is_a_failure"],
    "/proc": ["test_a_file_that_reports_size_zero_shows_its_content"],
    "names that are not Unicode": ["test_an_awkward_name_is_shown_escaped_and_accepted_back*caf*"],
    "signals": [
        "test_no_process_is_left_behind[[]2]",
        "test_an_operators_server_takes_its_own_name_logs_and_stops_quietly*",
    ],
}

# These cannot even be imported.
POSIX_ONLY_FILES = ["cli/test_terminal.py", "test_limits.py"]


def reason_to_skip(test: str) -> str | None:
    for applies, subject, lacks in (
        (os.name == "nt", "Windows has no POSIX", POSIX_ONLY),
        (wine.RUNNING, "Wine", NOT_IN_WINE),
    ):
        for lack, globs in lacks.items():
            if applies and any(fnmatchcase(test, f"*{glob}") for glob in globs):
                return f"{subject} {lack}"
    return None
