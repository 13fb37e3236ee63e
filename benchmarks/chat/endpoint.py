"""python -m benchmarks.chat.endpoint [--sentences 1000] [--latency 0.1]

Times `negprobe translate --endpoint`, as a whole process with an empty cache, against a server on
this machine that takes a fixed time for each request. One at a time, no client could beat
1 / latency requests a second, so that is the serial rate.
"""

import argparse
import json
import os
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.speed.timing import NEGPROBE, timed
from negprobe.checks.suite import built_in_suite


class SlowServer(ThreadingHTTPServer):
    request_queue_size = 1024
    latency = 0.0


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: SlowServer

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(self.server.latency)
        choice = {"message": {"content": "Das ist ein Satz."}, "finish_reason": "stop"}
        body = json.dumps({"choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=1000)
    parser.add_argument("--latency", type=float, default=0.1)
    arguments = parser.parse_args()
    sources = list(dict.fromkeys(built_in_suite("en").sentences()))[: arguments.sentences]
    with SlowServer(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as scratch:
        server.latency = arguments.latency
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.environ["NEGPROBE_CACHE"] = scratch
        file = Path(scratch) / "sources.txt"
        file.write_text("".join(f"{source}\n" for source in sources), encoding="utf-8")
        url = f"http://127.0.0.1:{server.server_port}/v1"
        flags = ["--pair", "en-de", "--input", file, "--endpoint", url, "--model", "slow"]
        timing = timed([*NEGPROBE, "translate", *flags])
        server.shutdown()
    rate = len(timing.lines) / timing.seconds
    print(
        f"{len(timing.lines):,} sentences in {timing.seconds:.1f} s: {rate:.0f} a second, "
        f"{rate * arguments.latency:.1f} times the serial rate"
    )


if __name__ == "__main__":
    main()
