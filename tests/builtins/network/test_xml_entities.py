"""A document cannot make its reader load anything, or grow without bound."""

import pytest


@pytest.fixture
def read(show, tmp_path):
    def read(document):
        (tmp_path / "a.xml").write_text(document)
        return show('Data.read "a.xml" . text')[0]

    return read


def test_an_internal_entity_is_expanded(read):
    assert read('<!DOCTYPE a [<!ENTITY e "word">]><a>&e;</a>') == "word"


def test_nothing_external_is_loaded(site, read, tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    (declarations := tmp_path / "a.dtd").write_text('<!ENTITY e "hidden">')
    for document in (
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]><a>&e;</a>',
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "{site.url}">]><a>&e;</a>',
        f'<!DOCTYPE a [<!ENTITY % p SYSTEM "{declarations.as_uri()}"> %p;]><a>&e;</a>',
        f'<!DOCTYPE a SYSTEM "{declarations.as_uri()}"><a>&e;</a>',
    ):
        assert read(document).endswith("not defined (external entities are never loaded).")
    assert read(f'<!DOCTYPE a SYSTEM "{site.url}"><a>plain</a>') == "plain"
    assert not site.requests


def test_limits(read):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    assert "amplification" in read(f'<!DOCTYPE a [<!ENTITY e0 "abc">{entities}]><a>&e9;</a>')
    assert "Excessive depth" in read("<a>" * 3000 + "</a>" * 3000)
    assert read("").startswith("XML_Error: The XML is malformed")
