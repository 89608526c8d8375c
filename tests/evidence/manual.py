"""A small made-up manual, with look-alike entries, for the tests of ranking."""

from citelode import Page

SETTINGS = """\
`idle_cutoff`
: Seconds without traffic after which a connection is closed. The default is 75.

`dial_deadline`
: Seconds allowed for a new connection to be set up. The default is 8.

`backlog_depth`
: How many accepted connections may wait for a worker. The default is 512.

`worker_quota`
: A worker process is replaced after it has served this many requests. The default is 0, which means never.

`body_ceiling`
: The largest request body, in megabytes. A larger one is refused with status 413. The default is 16.

`squeeze`
: The algorithm that compresses replies: `zstd`, `gzip` or `off`. The default is `zstd`.

`trusted_hops`
: The addresses of proxies whose forwarding headers are believed. By default only the loopback address is.
"""
OPERATION = """\
## Starting

Run `ferrymand up` to start in the background. With `--attach`, it stays in the foreground, as a container needs.

## Reloading

Send SIGHUP to read the configuration again. Requests under way are finished first, so none is lost.

## Stopping

SIGTERM begins a graceful stop. After 20 seconds, the workers that remain are killed.

## Logs

Each request is one line of the access log, which is written to `/var/log/ferryman/access.log`.

The logs are rotated at midnight, and the last nine are kept.

## Certificates

To serve HTTPS, name the certificate chain and its key:

```toml
[tls]
chain = "site.pem"
key = "site.key"
```

## Exit status

| Status | Meaning |
|---|---|
| 0 | A clean stop |
| 3 | The configuration has an error |
| 4 | The port is taken by another program |
"""
HISTORY = """\
Ferryman began in 2014 as a tool for a harbour office, where it served the timetable of the island boats.

Its authors wanted a server that a connection could not stall, and whose requests and workers were easy to watch.

The mascot is an otter with a lantern. Stickers of it are handed out at the yearly meeting.
"""
PAGES = [
    Page(url="https://ferryman.example/about", title="About Ferryman", markdown=HISTORY),
    Page(url="https://ferryman.example/settings", title="Ferryman settings", markdown=SETTINGS),
    Page(url="https://ferryman.example/running", title="Running Ferryman", markdown=OPERATION),
]
