"""What `search_status` tells of the sites' APIs."""

import json
import time

import pytest

from citelode.fetch.sites.sender import api_senders
from support.site import Reply

pytestmark = pytest.mark.anyio


async def test_a_site_apis_quota_is_shown_to_any_process_without_a_request(connect, site):
    headers = {"X-RateLimit-Limit": 60, "X-RateLimit-Remaining": 41, "X-RateLimit-Reset": int(time.time()) + 1810}
    site.add("*", Reply([{"title": "Hello", "user": {"login": "ada"}}], headers=headers))
    addresses = {f"{name}_url": site.url for name in ("github", "stackexchange", "hackernews")}
    web = connect(**addresses)
    assert "- GitHub: ready. For a larger quota, set CITELODE_GITHUB_TOKEN." in str(await web.status())

    await api_senders(web.settings, web.network, web.storage)[0].probe()
    requests = len(site.requests)
    status = await connect(**addresses).status()
    assert "- GitHub: ready. Quota: 41 of 60 left, renewed in 30 min." in str(status)
    assert json.loads(json.dumps(status.to_dict()))["site_apis"][0]["remaining"] == 41
    assert len(site.requests) == requests
