"""A stand-in for Leap on loopback, which speaks enough of its protocol for the real client."""

import hashlib
import json
import re
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import dimod
from dwave.samplers import TabuSampler

TOKEN = "DEV-0123456789abcdef-not-a-real-token"
SOLVER = "hybrid_binary_quadratic_model_version2p"


class LeapServer(ThreadingHTTPServer):
    """Change its attributes to make it misbehave. `jobs` holds every submission that it accepted."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.refusals = {}  # from the start of a request, such as "POST problems", to an HTTP status
        self.errors = {}  # likewise, to a status and Leap's words; with 200, the error is in the reply
        self.job_status, self.failure = "COMPLETED", "the solver crashed"
        self.offers_solver = True
        self.minimum_seconds = 3.0
        self.hangs_up_on_submit = False
        self.requests, self.uploads, self.jobs = [], {}, {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def environment(self, folder, token=TOKEN):
        """Variables that keep every D-Wave client on this server, and its files in `folder`."""
        url = f"http://127.0.0.1:{self.server_port}/"
        (folder / "dwave.conf").touch()
        unset = ("API_REGION", "API_SOLVER", "API_PROXY", "API_CLIENT", "API_HEADERS", "PROFILE")
        return {f"DWAVE_{name}": "" for name in unset} | {
            "DWAVE_API_ENDPOINT": url,
            "DWAVE_METADATA_API_ENDPOINT": url,
            "DWAVE_LEAP_API_ENDPOINT": url,
            "DWAVE_API_TOKEN": token,
            "DWAVE_CACHE_ENABLED": "false",
            "DWAVE_CONFIG_FILE": str(folder / "dwave.conf"),
            "XDG_STATE_HOME": str(folder / "state"),
            "no_proxy": "127.0.0.1",
        }

    def solver(self):
        properties = {
            "category": "hybrid",
            "version": "2.2",
            "supported_problem_types": ["bqm"],
            "minimum_time_limit": [[1, self.minimum_seconds], [1024, self.minimum_seconds], [4096, 10.0]],
            "parameters": {"time_limit": "Seconds"},
        }
        state = {"status": "ONLINE", "description": "", "avg_load": 0}
        return {"identity": {"name": SOLVER}, "properties": properties, **state}

    def status(self, problem_id):
        return {
            "id": problem_id,
            "type": "bqm",
            "solver": {"name": SOLVER},
            "label": self.jobs[problem_id].get("label"),
            "status": self.job_status,
            "submitted_on": "2026-01-01T00:00:00Z",
            "error_message": self.failure,
        }

    def answer(self, problem_id):
        job = self.jobs[problem_id]
        bqm = dimod.BQM.from_file(self.uploads[job["data"]["data"]])
        samples = TabuSampler().sample(bqm, timeout=None, num_restarts=1, seed=0)
        microseconds = int(job["params"]["time_limit"] * 1e6)
        samples.info.update(charge_time=microseconds, run_time=microseconds - 1000)
        return {"format": "bq", "data": samples.to_serializable()}

    def route(self, request, query, body):
        """The reply to a request such as "GET problems/ID", or None if there is no such thing."""
        match re.split("[ /]", request):
            case ["GET", "solvers", "remote"]:
                return [self.solver()] if self.offers_solver else []
            case ["GET", "solvers", "remote", _]:
                return self.solver()
            case ["POST", "bqm", "multipart"]:
                upload = f"upload-{len(self.uploads)}"
                self.uploads[upload] = b""
                return {"id": upload}
            case ["PUT", "bqm", "multipart", upload, "part", "1"]:
                self.uploads[upload] = body
                return {}
            case ["GET", "bqm", "multipart", upload, "status"]:
                data = self.uploads[upload]
                parts = [{"part_number": 1, "checksum": hashlib.md5(data).hexdigest()}] if data else []
                return {"status": "UPLOAD_IN_PROGRESS", "parts": parts}
            case ["POST", "bqm", "multipart", _, "combine"]:
                return {}
            case ["POST", "problems"]:
                submitted = json.loads(zlib.decompress(body))
                jobs = {f"job-{index}": job for index, job in enumerate(submitted, len(self.jobs))}
                self.jobs.update(jobs)
                return [self.status(problem_id) | {"status": "PENDING"} for problem_id in jobs]
            case ["GET", "problems"] if "label" in query:
                return [self.status(key) for key, job in self.jobs.items() if job["label"] in query["label"]]
            case ["GET", "problems"]:
                time.sleep(0.05 * (self.job_status == "IN_PROGRESS"))
                return [self.status(problem_id) for problem_id in query["id"][0].split(",")]
            case ["GET", "problems", problem_id] if problem_id in self.jobs:
                done = self.job_status == "COMPLETED"
                return self.status(problem_id) | ({"answer": self.answer(problem_id)} if done else {})


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        url, server, token = urlsplit(self.path), self.server, self.headers["X-Auth-Token"]
        request = f"{self.command} {url.path.strip('/')}"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append(request)
        refusals = (code for start, code in server.refusals.items() if request.startswith(start))
        code = next(refusals, 200) if token == TOKEN else 401
        if request in server.errors:
            code, words = server.errors[request]
            reply = {"error_code": 400 if code == 200 else code, "error_msg": words}
            reply = [reply] if (code, request) == (200, "POST problems") else reply
        else:
            reply = server.route(request, parse_qs(url.query), body) if code == 200 else None
        if request == "POST problems" and server.hangs_up_on_submit:
            return
        if reply is None:
            code = 404 if code == 200 else code
            # Quoting the token puts every error message to the test.
            reply = {"error_code": code, "error_msg": f"refused for {token}"}
        data = json.dumps(reply).encode()
        self.send_response(code)
        self.send_header("Content-Type", self.headers["Accept"])
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = respond

    def log_message(self, *message):
        pass
