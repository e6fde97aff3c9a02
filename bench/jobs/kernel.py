"""The shell side's `kernel` command: run code in the job's kernel, busy or not, and print what it shows."""

import os
import re
import sys
import time

from jupyter_client import BlockingKernelClient


def control(client, kind, **content):
    client.control_channel.send(client.session.msg(kind, content))
    return client.get_control_msg(timeout=30)["content"]


def main():
    code = sys.argv[1] if len(sys.argv) > 1 else sys.stdin.read()
    client = BlockingKernelClient(connection_file=os.environ["KERNEL_FILE"])
    client.load_connection_file()
    client.start_channels()
    while not client.iopub_channel.msg_ready():  # output sent before we have subscribed would be lost
        control(client, "kernel_info_request")
        time.sleep(0.02)
    subshell = control(client, "create_subshell_request")["subshell_id"]
    request = client.session.msg("execute_request", {"code": code, "silent": False, "store_history": False})
    request["header"]["subshell_id"] = subshell
    client.shell_channel.send(request)
    while True:
        message = client.get_iopub_msg(timeout=100)
        content = message["content"]
        if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
            continue
        if content.get("execution_state") == "idle":
            break
        if "text" in content:
            print(content["text"], end="")
        elif "data" in content:
            print(content["data"].get("text/plain", ""))
        elif "traceback" in content:
            print(re.sub(r"\x1b\[[\d;]*m", "", "\n".join(content["traceback"])))
    control(client, "delete_subshell_request", subshell_id=subshell)


if __name__ == "__main__":
    main()
