import pytest

from pipeline.model.addresses import registrable_domain


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("WWW.Herald.example.", "herald.example"),
        ("cdn.news.herald.com", "herald.com"),
        ("www.herald.co.uk", "herald.co.uk"),
        ("herald.blogspot.com", "herald.blogspot.com"),
        ("www.herald.newending", "herald.newending"),
        *((host, None) for host in ["co.uk", "example", "", "a..example", "192.0.2.1", "[2001:db8::1]"]),
    ],
)
def test_registrable_domain(host, domain):
    assert registrable_domain(host) == domain
