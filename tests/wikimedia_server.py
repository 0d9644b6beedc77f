"""A real HTTP server on loopback, laid out like Wikimedia's dump site.

with WikimediaServer() as server:
    server.add_dump("es", "20260101", [export], page_props=page_props_sql([(1, "wikibase_item", "Q1")]))
    server.add_dump("es", "20260120", [export], status="in-progress")
    server.inject("multistream.xml", Fault(cut_after=100))
    find_remote_dump("es", mirror=server.url)
    assert server.count("multistream.xml") == 0
"""

import bz2
import gzip
import hashlib
import json
import re
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

JOBS = ("articlesmultistreamdump", "pagepropstable", "namespacesv2", "langlinkstable", "geotagstable")


@dataclass
class Fault:
    """What goes wrong with the next `times` matching GET requests."""

    times: float = 1  # math.inf: until `server.faults.clear()`
    status: int | None = None  # reply with this and no body
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None  # drop the connection after this many bytes
    corrupt: bool = False  # flip a byte
    ignore_range: bool = False  # reply 200 with the whole file
    hold: threading.Event | None = None  # send half the body, then wait for this


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict


def page_props_sql(rows=(), separator=",\n", table="page_props"):
    """mysqldump's output for rows of (page id, name or language, value). `separator=","` gives the old layout."""

    def quoted(value):
        value = value if isinstance(value, bytes) else value.encode()
        return b"'" + re.sub(rb"['\"\\]", rb"\\\g<0>", value).replace(b"\n", rb"\n") + b"'"

    row = b"(%d,%b,%b,NULL)" if table == "page_props" else b"(%d,%b,%b)"
    values = separator.encode().join(row % (i, quoted(n), quoted(v)) for i, n, v in rows)
    insert = b"INSERT INTO `page_props` VALUES%b%b;\n" % (separator[1:].encode() or b" ", values)
    return (
        b"-- MariaDB dump 10.19\n/*!40000 ALTER TABLE `page_props` DISABLE KEYS */;\n"
        + (insert if values else b"")
        + b"/*!40000 ALTER TABLE `page_props` ENABLE KEYS */;\n\n-- Dump completed\n"
    ).replace(b"`page_props`", f"`{table}`".encode())


@contextmanager
def closed_port():
    """The URL of a loopback port that is reserved but refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


class WikimediaServer:
    """Serves `files` (path to bytes) and folder listings at `url`, which has a path as many mirrors' do."""

    def __init__(self, prefix="/mirror", connection_limit=3):
        self.prefix, self.connection_limit = prefix, connection_limit
        self.files, self.faults, self.requests = {}, [], []
        self.connections = self.most_connections = 0
        self.lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.site = self
        self.url = f"http://127.0.0.1:{self._http.server_port}{prefix}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._http.shutdown()
        self._http.server_close()

    def add_dump(
        self,
        lang,
        date,
        exports,
        *,
        page_props=None,
        siteinfo=None,
        langlinks=None,
        geo_tags=None,
        status="done",
    ):
        """Add a monthly dump. Each file is a path or bytes, and is packed unless it already is.

        `page_props` defaults to an empty table. Without another side file, the dump has no such job.
        """
        stem = f"{_database(lang)}-{date}"
        pages = {}
        for i, export in enumerate(exports, 1):
            number, ids = (i, f"-{_page_ids(i)}") if len(exports) > 1 else ("", "")
            pages[f"{stem}-pages-articles-multistream{number}.xml{ids}.bz2"] = _packed(export, bz2)
            pages[f"{stem}-pages-articles-multistream-index{number}.txt{ids}.bz2"] = bz2.compress(b"")
        jobs = [pages, {f"{stem}-page_props.sql.gz": _packed(page_props or page_props_sql(), gzip)}]
        jobs.append(siteinfo and {f"{stem}-siteinfo2-namespacesv2.json.gz": _packed(siteinfo, gzip)})
        jobs.append(langlinks and {f"{stem}-langlinks.sql.gz": _packed(langlinks, gzip)})
        jobs.append(geo_tags and {f"{stem}-geo_tags.sql.gz": _packed(geo_tags, gzip)})
        folder, report = f"/{_database(lang)}/{date}", {}
        for job, files in zip(JOBS, jobs, strict=True):
            if files is None:
                continue
            report[job] = {"status": "done", "files": {}}
            for name, body in files.items():
                url, sha1 = f"{folder}/{name}", hashlib.sha1(body).hexdigest()
                self.files[url] = body
                report[job]["files"][name] = {"size": len(body), "url": url, "sha1": sha1}
        report[JOBS[0]]["status"] = status
        self.files[f"{folder}/dumpstatus.json"] = json.dumps({"jobs": report, "version": "0.8"}).encode()

    def set_status(self, lang, date, status, job=JOBS[0]):
        """Mark a job of a monthly dump "done", "in-progress", "failed" and so on."""
        path = f"/{_database(lang)}/{date}/dumpstatus.json"
        report = json.loads(self.files[path])
        report["jobs"][job]["status"] = status
        self.files[path] = json.dumps(report).encode()

    def add_content_export(self, lang, date, exports, *, complete=True):
        """Add a content file export; `date` is like "2026-01-01". Its side files come from `add_dump`."""
        folder, sums = f"/other/mediawiki_content_current/{_database(lang)}/{date}/xml/bzip2", ""
        for i, export in enumerate(exports, 1):
            name, body = f"{_database(lang)}-{date}-{_page_ids(i)}.xml.bz2", _packed(export, bz2)
            self.files[f"{folder}/{name}"] = body
            sums += f"{hashlib.sha256(body).hexdigest()}  {name}\n"
        if complete:
            self.files[f"{folder}/SHA256SUMS"] = sums.encode()

    def inject(self, path_part, fault):
        """Queue a fault for the paths that contain `path_part`."""
        self.faults.append((path_part, fault))

    def count(self, path_part=""):
        """How many GET requests had `path_part` in their path."""
        return sum(request.method == "GET" and path_part in request.path for request in self.requests)

    def _body(self, path):
        if not path.endswith("/"):
            return self.files.get(path)
        names = {
            re.match(r"[^/]*/?", file[len(path) :])[0] for file in [*self.files] if file.startswith(path)
        }
        links = "".join(f'<a href="{name}">{name}</a>\n' for name in ["../", *sorted(names), "latest/"])
        return f"<html><body><pre>{links}</pre></body></html>".encode() if names else None

    def _next_fault(self, path):
        for path_part, fault in self.faults:
            if path_part in path and fault.times > 0:
                fault.times -= 1
                return fault
        return Fault()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        path = self.path.removeprefix(site.prefix) if self.path.startswith(site.prefix) else "/missing"
        with site.lock:
            site.requests.append(Request(self.command, path, dict(self.headers)))
            site.most_connections = max(site.most_connections, site.connections + 1)
            # A refused request holds no place, or a slow refusal would have the next request refused too.
            is_admitted = site.connections < site.connection_limit
            site.connections += is_admitted
            if not is_admitted:
                fault = Fault(status=429)
            else:
                fault = site._next_fault(path) if self.command == "GET" else Fault()
        with suppress(ConnectionError):
            try:
                rest = self._begin_reply(site._body(path), fault)
            finally:
                # Counted off before the last bytes, after which the client is free to connect again.
                with site.lock:
                    site.connections -= is_admitted
            if not fault.hold:
                self.end_headers()  # which are the last bytes of a reply with no body
            self.wfile.write(rest)

    do_HEAD = do_GET

    def _begin_reply(self, body, fault):
        """Make the headers, and send all that precedes a hold. Returns the rest of the body."""
        status, headers = fault.status or (404 if body is None else 200), dict(fault.headers)
        if self.headers.get("User-Agent", "python").lower().startswith("python"):
            status = 403
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        if status == 200 and wanted and not fault.ignore_range:
            start = int(wanted[1])
            headers.setdefault("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
            status, body = 206 if start < len(body) else 416, body[start:]
        body = body if status in (200, 206) else b""
        if fault.corrupt and body:
            body = bytes([body[0] ^ 0xFF]) + body[1:]
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        body = b"" if self.command == "HEAD" else body[: fault.cut_after]
        if not fault.hold:
            return body
        self.end_headers()
        self.wfile.write(body[: len(body) // 2])
        fault.hold.wait(60)
        return body[len(body) // 2 :]

    def log_message(self, *args):
        pass


def _database(lang):
    return lang.replace("-", "_") + "wiki"


def _page_ids(part):
    return f"p{(part - 1) * 100_000 + 1}p{part * 100_000}"


def _packed(file, codec):
    body = file.read_bytes() if isinstance(file, Path) else file
    if body.startswith((b"BZh", b"\x1f\x8b")):
        return body
    return gzip.compress(body, mtime=0) if codec is gzip else bz2.compress(body)
