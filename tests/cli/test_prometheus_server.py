"""--prometheus, against a real server and against stand-ins that misbehave."""
import contextlib
import http.server
import ssl
import subprocess
import threading
import time
import urllib.request
from datetime import datetime, timezone
from urllib.parse import parse_qs, urlparse

import pytest
from support import prometheus
from support.program import FIXTURES, report, run, section
from support.prometheus import HOUR, gpu

DIRECT = {"no_proxy": "*", "GPUREPORT_PROMETHEUS_TOKEN": ""}
REPLIES = FIXTURES / "utilization" / "prometheus"
# Days ago, so that the newest sample has to be searched for.
END = (int(time.time()) // 86400 - 3) * 86400
TIMES = range(END - 7 * 24 * HOUR + 600, END + 1, 600)
OUTAGE = range(END - 18 * HOUR + 1, END - 12 * HOUR + 1)
TOKEN = "s3cret-t0ken"


def iso(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def steady(value):
    return [(t, value) for t in TIMES]


def scraped(node, index, owner, **labels):
    namespace, pod = owner.split("/")
    return gpu(node, index, "gpu-operator/nvidia-dcgm-exporter-x", exported_namespace=namespace,
               exported_pod=pod, **labels)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    idle = scraped("n1", 0, "idle/serve-0")
    mig = scraped("n2", 0, "slice/lab-0", GPU_I_ID="1", GPU_I_PROFILE="3g.40gb")
    amd = {"hostname": "n3", "gpu_id": "0", "namespace": "amd", "pod": "fit-0"}
    series = [
        ("DCGM_FI_DEV_GPU_UTIL", idle, steady(2)),
        ("DCGM_FI_DEV_GPU_UTIL_RATIO", idle, steady(0.02)),  # both generations of the name
        ("DCGM_FI_PROF_GR_ENGINE_ACTIVE", idle, steady(0.5)),
        ("DCGM_FI_DEV_FB_USED", idle, steady(900)),
        ("DCGM_FI_DEV_FB_FREE", idle, steady(100)),
        ("DCGM_FI_DEV_GPU_TEMP", idle, steady(41)),
        ("DCGM_FI_DEV_XID_ERRORS", idle, steady(79)),
        # At rest on every grid point, and at 72% between them.
        ("DCGM_FI_DEV_GPU_UTIL", scraped("n1", 1, "between/fit-0"),
         [(t, 72 if (END - t) % (6 * HOUR) else 0) for t in TIMES]),
        ("DCGM_FI_DEV_GPU_UTIL_RATIO", scraped("n1", 2, "outage/fit-0"),
         [(t, 0.3) for t in TIMES if t not in OUTAGE]),
        ("DCGM_FI_DEV_GPU_UTIL", mig, steady(0)),
        ("DCGM_FI_PROF_GR_ENGINE_ACTIVE", mig, steady(0.6)),
        ("amd_gpu_gfx_activity", {**amd, "exported_namespace": "amd", "exported_pod": "fit-0"},
         steady(90)),
        ("amd_gpu_ecc_uncorrect_total", amd, steady(1)),
        ("DCGM_FI_DEV_ROW_REMAP_FAILED", mig, steady(1)),
    ]
    with prometheus.serve(tmp_path_factory.mktemp("prometheus"), series) as url:
        yield url


def test_a_real_server_gives_the_overview_up_to_its_newest_sample(server):
    found = section("utilization", "--prometheus", server, env=DIRECT)
    assert found["end"] == iso(END)
    assert {h["name"]: (h["n"], round(h["avg"], 6), h["flags"]) for h in found["holders"]} == {
        "idle": (28, 2, ["memory_loaded"]), "between": (28, 70, []), "outage": (27, 30, []),
        "slice": (28, 60, ["fractional"]), "amd": (28, 90, [])}


def test_a_real_server_gives_the_inventory_and_the_verdict(server):
    found = report("inventory", "--prometheus", server, env=DIRECT)
    first = found["sections"]["inventory"]["gpus"][0]
    assert found["status"] == "fail"
    assert (first["state"], first["utilization"], first["temperature_c"]) == ("fault", 2, 41)
    summary = found["sections"]["inventory"]["summary"]
    assert (summary["gpus"], summary["fault"]) == (5, 3)


def test_a_window_of_more_points_than_a_query_may_have_is_split(server):
    found = section("utilization", "--prometheus", server, "--prometheus-step", "50s", "--end",
                    iso(END), "--prometheus-match", 'exported_namespace="between"', env=DIRECT)
    assert [(h["name"], h["n"], round(h["avg"], 6)) for h in found["holders"]] == [
        ("between", 28, 70)]


def test_an_empty_window_says_what_the_server_covers(server):
    done = run("utilization", "--prometheus", server, "--window", "1h", "--end",
               iso(END + 2 * HOUR), env=DIRECT, exit=3)
    assert f"covers {iso(TIMES[0])} to {iso(END)}" in done.stderr


def test_the_servers_own_error_is_shown(server):
    done = run("utilization", "--prometheus", server, "--prometheus-match", "a=", env=DIRECT,
               exit=3)
    assert "bad_data" in done.stderr and "parse error" in done.stderr


def test_a_wrong_path_is_named(server):
    done = run("inventory", "--prometheus", server + "/api/v1", env=DIRECT, exit=3)
    assert "HTTP 404" in done.stderr and "without /api/v1" in done.stderr


@contextlib.contextmanager
def stand_in(body=b"", code=200, length=None, hangs=False, tls=None):
    """Yields its URL and the requests that it has had. `body` may be a function of the path."""
    requests, released = [], threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((parse_qs(urlparse(self.path).query), self.headers))
            if hangs:
                released.wait()
                return
            reply = body(self.path) if callable(body) else body
            self.send_response(code)
            self.send_header("Content-Length", str(length or len(reply)))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            with contextlib.suppress(OSError):
                self.wfile.write(reply)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        if tls:
            listener.socket = tls.wrap_socket(listener.socket, server_side=True)
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{listener.server_port}", requests
        finally:
            released.set()
            listener.shutdown()


def inventory(url, *flags, env=None, **options):
    return run("inventory", "--prometheus", url, "--end", "2026-10-08T14:00:00+02:00", *flags,
               env={**DIRECT, **(env or {})}, **options)


@pytest.mark.parametrize("from_file", [True, False])
def test_the_token_is_sent_and_never_printed(tmp_path, from_file):
    (tmp_path / "token").write_text(TOKEN + "\n")
    flags = ["--prometheus-token-file", tmp_path / "token"] if from_file else []
    with stand_in(f"no such token: {TOKEN}".encode(), 401) as (url, requests):
        done = inventory(url, *flags, exit=3,
                         env=None if from_file else {"GPUREPORT_PROMETHEUS_TOKEN": TOKEN})
    assert requests[0][1]["Authorization"] == "Bearer " + TOKEN
    assert requests[0][0]["time"] == ["1791460800"]
    assert "HTTP 401" in done.stderr and TOKEN not in done.stderr


@pytest.mark.parametrize("name", ["inventory", "utilization"])
def test_a_server_that_takes_no_pattern_for_a_name_gives_the_same_report(server, name):
    def like_googles(path):
        if "__name__" in path:
            return (b'{"status":"error","errorType":"bad_data",'
                    b'"error":"=~ is an unsupported matchtype for the __name__ label"}')
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(server + path) as reply:
            return reply.read()

    with stand_in(like_googles) as (url, _):
        found = section(name, "--prometheus", url, env=DIRECT)
    assert found == section(name, "--prometheus", server, env=DIRECT)


def test_the_tenant_is_asked_for_and_sent():
    with stand_in(b"no org id\n", 401) as (url, requests):
        assert "--prometheus-tenant" in inventory(url, exit=3).stderr
        inventory(url, "--prometheus-tenant", "east|west", exit=3)
        inventory(url, "--prometheus-tenant", "a\r\nHost: b", exit=2)
    assert [headers["X-Scope-OrgID"] for _, headers in requests] == [None, "east|west"]


def test_a_partial_reply_warns_once_and_a_password_is_not_shown():
    with stand_in((REPLIES / "range_with_warning.json").read_bytes()) as (url, _):
        done = run("utilization", "-f", "json", "--prometheus",
                   url.replace("//", f"//me:{TOKEN}@"), "--end", "1791460800", env=DIRECT)
    assert done.stderr.count("store unavailable") == 1 and url in done.stdout
    assert TOKEN not in done.stdout + done.stderr


@pytest.mark.parametrize("reply, message", [
    ({"body": b"<html>Sign in</html>"}, "URL of a Prometheus server"),
    ({"code": 302}, "redirects are not followed"),
    ({"code": 502, "body": b"Bad Gateway"}, "HTTP 502"),
    ({"body": b'{"status":"success","data":{"result":[' + b" " * 900, "length": 9999},
     "cannot read"),
    ({"hangs": True}, "raise --prometheus-timeout"),
])
def test_a_server_that_misbehaves_gives_no_report(reply, message):
    with stand_in(**reply) as (url, requests):
        done = inventory(url, "--prometheus-timeout", "1" if "hangs" in reply else "60", exit=3)
    assert message in done.stderr and not done.stdout and len(requests) <= 1


@pytest.mark.parametrize("times", [["--window", "1h", "--prometheus-step", "5m"],
                                   ["--start", "8 Oct 2026 11:00", "--prometheus-step", "300"]])
def test_queries_take_every_spelling_of_a_time_that_the_report_does(times):
    with stand_in((REPLIES / "range_all.json").read_bytes()) as (url, requests):
        run("utilization", "--prometheus", url, "--end", "2026/10/08 12:00", *times,
            "--prometheus-timeout", "1m", env=DIRECT)
    assert [requests[0][0][key] for key in ("start", "end", "step")] == [
        ["1791457500"], ["1791460800"], ["300"]]


@pytest.mark.parametrize("flag, value", [("window", "soon"), ("start", "2027-01-01"),
                                         ("prometheus-step", "0"), ("prometheus-timeout", "2d")])
def test_a_bad_time_is_refused_before_any_request(flag, value):
    with stand_in() as (url, requests):
        done = run("utilization", "--prometheus", url, "--end", "2026-10-08", f"--{flag}", value,
                   env=DIRECT, exit=2)
    assert flag in done.stderr and not requests


def test_https_needs_a_trusted_certificate(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=test", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
                   check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with stand_in((REPLIES / "instant_all.json").read_bytes(), tls=tls) as (url, _):
        assert "--prometheus-ca" in inventory(url, exit=3).stderr
        assert "Total GPUs: 25" in inventory(url, "--prometheus-ca", certificate).stdout


def test_only_http_is_spoken(tmp_path):
    assert "server's own URL" in inventory(f"file://{tmp_path}", exit=2).stderr
