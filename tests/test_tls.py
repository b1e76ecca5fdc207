"""Certificate verification and proxies for live sources, against servers on 127.0.0.1."""

from pathlib import Path

import pytest
from servers import MockRtspCamera, create_tls_context, serve_https, serve_proxy
from tools import run_ffmpeg, run_kinema

MODEL = Path(__file__).parent / "stored/1-fast.kinema"


@pytest.fixture
def stream(tmp_path):
    options = ("-c:v", "libx264", "-preset", "ultrafast", "-tune", "zerolatency", "-aud", 1)
    source = ("-f", "lavfi", "-i", "testsrc2=s=96x64:d=2")
    return run_ffmpeg(*source, *options, tmp_path / "stream.h264").read_bytes()


@pytest.fixture(params=["valid", "untrusted", "other host"])
def certificate(request, tmp_path, monkeypatch):
    """The server's TLS context, and whether a client must accept it."""
    for variable in ("http_proxy", "no_proxy", "SSL_CERT_FILE"):
        monkeypatch.delenv(variable, raising=False)
    path = tmp_path / "server.pem"
    subject_name = "DNS:camera.invalid" if request.param == "other host" else "IP:127.0.0.1"
    if request.param != "untrusted":
        monkeypatch.setenv("SSL_CERT_FILE", str(path))
    return create_tls_context(path, subject_name), request.param == "valid"


def test_rtsps_verifies_certificate_and_host_name(stream, certificate):
    context, is_valid = certificate
    with MockRtspCamera([stream, stream], "ann:secret", context) as camera:
        address = f"rtsps://ann:secret@{camera.host}/live"
        result = run_kinema("scan", MODEL, address, "--reconnect", 0, status=1)
    assert ("connection lost at 2.0 s" if is_valid else "certificate") in result.stderr


@pytest.mark.parametrize("uses_proxy", [False, True])
def test_https_verifies_certificate_and_host_name(stream, certificate, uses_proxy, monkeypatch):
    context, is_valid = certificate
    requests = []
    with serve_https(stream, context) as port, serve_proxy(port, requests) as proxy_port:
        if uses_proxy:
            monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy_port}")
        address = f"https://127.0.0.1:{port}/video"
        result = run_kinema("scan", MODEL, address, status=0 if is_valid else 1)
    assert ("certificate" in result.stderr) != is_valid
    assert any(text.startswith(f"CONNECT 127.0.0.1:{port}") for text in requests) == uses_proxy
