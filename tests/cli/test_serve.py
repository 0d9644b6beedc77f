import socket

from tests.liel_process import run


def test_an_empty_home_is_explained(tmp_path):
    done = run("serve", "--home", tmp_path, "--port", 0)
    assert done.returncode == 1
    assert b"liel build" in done.stderr


def test_a_port_in_use_is_explained(sample_home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", "--home", sample_home, "--port", taken.getsockname()[1])
    assert done.returncode == 1
    assert b"Choose another --port" in done.stderr
