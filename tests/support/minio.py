"""A real S3 server on loopback, and a relay in front of it that counts and delays requests."""

import os
import re
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress

import boto3
from botocore.config import Config

KEY_ID, KEY = "test-key", "test-secret-fake"
CREDENTIALS = {"HERMES_SUITE_S3_ACCESS_KEY_ID": KEY_ID, "HERMES_SUITE_S3_SECRET_ACCESS_KEY": KEY}


@contextmanager
def minio():
    """Yields its port. It has one bucket, `brains`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = {"MINIO_ROOT_USER": KEY_ID, "MINIO_ROOT_PASSWORD": KEY}
    environment |= dict.fromkeys(("MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"), "off")
    with tempfile.TemporaryDirectory() as folder:
        options = ["--address", f"127.0.0.1:{port}", "--certs-dir", f"{folder}/certs", "--quiet"]
        server = subprocess.Popen(
            ["minio", "server", f"{folder}/data", *options],
            env=os.environ | environment,
            stdout=subprocess.DEVNULL,
        )
        try:
            boto3.client(
                "s3",
                endpoint_url=f"http://127.0.0.1:{port}",
                region_name="us-east-1",
                aws_access_key_id=KEY_ID,
                aws_secret_access_key=KEY,
                config=Config(defaults_mode="standard", retries={"max_attempts": 10}),
            ).create_bucket(Bucket="brains")
            yield port
        finally:
            server.kill()
            server.wait()


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.port = target, self.server_address[1]
        self.delay = self.requests = self.bytes = 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, client, _address):
        with socket.create_connection(("127.0.0.1", self.target)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._carry, args=(server, client), daemon=True).start()
            self._carry(client, server)

    def _carry(self, source, target):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                self.bytes += len(data)
                if re.match(rb"(?:GET|PUT|POST|HEAD|DELETE) /", data):
                    self.requests += 1
                    time.sleep(self.delay)
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)
