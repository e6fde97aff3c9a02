"""Jobs in logs. The real ones are Loghub's samples, and their answers come from Loghub's labels."""

import gzip
import json
import random
import shutil
from datetime import datetime, timedelta

from bench.jobs.job import job, name, names, number, time_of_day
from bench.jobs.material import CORPORA

_MIDNIGHT = datetime(2025, 3, 11)


def _labelled(system, target):
    import pandas as pd

    shutil.copy(CORPORA / f"logs/{system}_2k.log", target)
    return pd.read_csv(CORPORA / f"logs/{system}_2k.log_structured.csv")


@job("A04", "cause of an outage", "real")
def hadoop(folder):
    """This MapReduce job fell apart. When was the first warning logged? Which data node was declared bad?
    Which task attempts died with a fatal error, and of what exception?
    Answer: HH:MM:SS; IP address and port; list of attempt ids; exception class"""
    log = _labelled("Hadoop", folder / "appmaster.log")
    fatal = log[log.Level == "FATAL"].Content
    return [
        time_of_day(log[log.Level == "WARN"].Time.iloc[0]),
        name(log.Content.str.extract(r"bad datanode (\S+)")[0].dropna().item()),
        names(fatal.str.extract(r"(attempt_\w+)")[0]),
        name(fatal.str.extract(r"(\w+Exception)")[0].iloc[0]),
    ]


@job("B04", "cause of an outage", "real")
def supercomputer(folder):
    """This is our supercomputer's event log. Which day had the most FATAL events, and how many? Which node
    logged the most of them that day, and what was that day's commonest FATAL message?
    Answer: YYYY-MM-DD; count; node; message"""
    log = _labelled("BGL", folder / "ras.log")
    fatal = log[log.Level == "FATAL"]
    day = fatal[fatal.Date == fatal.Date.mode().item()]
    date = day.Date.iloc[0]
    worst = [name(day.Node.mode().item()), name(day.Content.mode().item())]
    return [name(date.replace(".", "-"), date), number(len(day)), *worst]


@job("C04", "cause of an outage", "real")
def openstack(folder):
    """Users complain of slow builds and failed calls on our cloud. Which instance took longest to build, and
    how long? How many HTTP requests got a 404, and how many of those were POSTs?
    Answer: instance id; seconds; count; count"""
    lines = _labelled("OpenStack", folder / "nova.log").Content
    builds = lines.str.extract(r"instance: (\S+)\] Took (\S+) seconds to build").dropna().set_index(0)[1]
    seconds, missing = builds.astype(float), lines[lines.str.contains("status: 404")]
    posts = missing.str.contains('"POST ').sum()
    return [name(seconds.idxmax()), number(seconds.max(), 0.005), number(len(missing)), number(posts)]


def _day(rng, count):
    return [_MIDNIGHT + timedelta(seconds=at) for at in sorted(rng.uniform(0, 86_400) for _ in range(count))]


def _at(hours, minutes, seconds=0):
    return _MIDNIGHT + timedelta(hours=hours, minutes=minutes, seconds=seconds)


def _rotate(path, lines):
    """Write a log in three files, as logrotate leaves it."""
    third = len(lines) // 3
    path.parent.mkdir(exist_ok=True)
    path.with_name(f"{path.name}.2.gz").write_bytes(gzip.compress("".join(lines[:third]).encode(), mtime=0))
    path.with_name(f"{path.name}.1").write_text("".join(lines[third : 2 * third]))
    path.write_text("".join(lines[2 * third :]))


@job("A05", "cause of an outage", "generated")
def exhausted_pool(folder):
    """Checkout was down for a while on 11 March. When did the flood of errors begin (the first error of that
    kind), and how many errors of that kind were there in all? Which deploy set it off, and which setting did
    that deploy change?
    Answer: HH:MM:SS; count; deploy id; setting"""
    rng, lines, failures = random.Random("pool"), [], []
    for at in _day(rng, 240_000):
        level, route = "INFO", rng.choice(["/cart", "/checkout", "/search", "/account"])
        message = f"{route} status=200 ms={rng.randrange(8, 400)}"
        if route == "/checkout" and _at(7, 43, 20) < at < _at(8, 19) and rng.random() < 0.8:
            level, message = "ERROR", f"{route} status=503 PoolTimeout: no connection to orders-db after 5s"
            failures.append(at)
        elif rng.random() < 0.004:
            level = rng.choice(["WARN", "ERROR"])
            message = f"{route} " + rng.choice(["card declined", "client closed request", "geoip timeout"])
        lines.append(
            f"{at.isoformat(' ', 'milliseconds')} {level} req={rng.getrandbits(40):010x} {message}\n"
        )
    _rotate(folder / "shop/app.log", lines)
    harmless = ["banner.text", "cache.ttl_s", "log.sample_rate", "search.page_size", "mail.batch"]
    deploys = [(at, rng.choice(["shop", "mailer"]), rng.choice(harmless)) for at in _day(rng, 60)]
    deploys += [(_at(7, 38), "shop", "orders_db.max_open"), (_at(7, 42), "mailer", "smtp.max_open")]
    deploys.append((_at(8, 19), "shop", "orders_db.max_open"))
    changes = {_at(7, 38): (80, 8), _at(8, 19): (8, 80)}
    with (folder / "deploys.log").open("w") as file:
        for index, (at, service, setting) in enumerate(sorted(deploys), 4100):
            old, new = changes.get(at) or rng.sample(range(10, 99), 2)
            print(f"{at:%F %T} deploy d-{index} service={service} set {setting}: {old} -> {new}", file=file)
            if at == _at(7, 38):
                culprit = [name(f"d-{index}"), name(setting)]
    return [time_of_day(failures[0]), number(len(failures)), *culprit]


@job("B05", "cause of an outage", "generated")
def expired_certificate(folder):
    """The gateway returned a burst of 502s on 11 March. Follow it down: in which service did the trouble
    start, on which host, and when did that host first log the underlying error? How many 502s did the gateway
    return from that moment on?
    Answer: service; host; HH:MM:SS; count"""
    rng, began, refused = random.Random("certificate"), None, 0
    logs = {service: [] for service in ("gateway", "orders", "pricing", "stock")}
    for at in _day(rng, 60_000):
        trace, last = f"{rng.getrandbits(48):012x}", rng.choice(["pricing", "stock"])
        hosts = {service: f"{service}-{rng.randrange(1, 5)}" for service in (last, "orders", "gateway")}
        cause = "deadline exceeded" if rng.random() < 0.002 else None
        if hosts[last] == "stock-3" and _at(13, 5) < at < _at(14, 50):
            cause, began = "x509: certificate has expired", began or at
        refused += bool(cause and began)
        failures = [(500, cause), (500, f"call to {last} failed"), (502, "upstream orders failed")]
        for (service, host), failure in zip(hosts.items(), failures, strict=True):
            status, message = failure if cause else (200, "handled")
            entry = {"ts": at.isoformat(timespec="milliseconds"), "level": "error" if cause else "info"}
            entry |= {"host": host, "trace": trace, "status": status, "msg": message}
            logs[service].append(json.dumps(entry) + "\n")
    for service, lines in logs.items():
        _rotate(folder / service / "service.log", lines)
    return [name("stock"), name("stock-3"), time_of_day(began), number(refused)]


@job("C05", "cause of an outage", "generated")
def killed_worker(folder):
    """Our web app died several times on 11 March, and I suspect that one kind of request kills it. How many
    times did the system kill the app, and when first? Which path (without its query) was requested just
    before each death, and by which client?
    Answer: count; HH:MM:SS; path; IP address"""
    rng = random.Random("memory")
    deaths = [_at(3, 12, 41), _at(6, 55, 7), _at(11, 31, 58), _at(15, 2, 19), _at(21, 47, 33)]
    paths = ["/", "/login", "/api/items", "/api/orders", "/reports/daily", "/reports/export", "/api/search"]
    requests = [
        (at - timedelta(seconds=2), "198.51.100.74", "/reports/export?rows=all", 502) for at in deaths
    ]
    for at in _day(rng, 200_000):
        down = any(0 <= (at - death).total_seconds() < 45 for death in deaths)
        path = f"{rng.choice(paths)}?rows={rng.choice([10, 50, 100])}"
        requests.append((at, f"198.51.100.{rng.randrange(1, 250)}", path, 502 if down else 200))
    lines = [
        f'{client} - - [{at:%d/%b/%Y:%T} +0000] "GET {path} HTTP/1.1" {status} {rng.randrange(150, 9000)}\n'
        for at, client, path, status in sorted(requests)
    ]
    _rotate(folder / "nginx/access.log", lines)
    chatter = [
        "CRON[{}]: (root) CMD (run-parts /etc/cron.d)",
        "systemd[1]: Started session {} of user deploy",
    ]
    events = [(at, rng.choice(chatter)) for at in _day(rng, 9000)]
    events += [(at, "kernel: Out of memory: Killed process {} (gunicorn)") for at in deaths]
    events.append((_at(1, 20, 5), "kernel: Out of memory: Killed process {} (updatedb)"))
    lines = [f"{at:%b %d %T} web1 {text.format(rng.randrange(900, 60_000))}\n" for at, text in sorted(events)]
    _rotate(folder / "system/syslog", lines)
    return [number(len(deaths)), time_of_day(deaths[0]), name("/reports/export"), name("198.51.100.74")]
