"""What is sent, and how a response becomes a value."""

import email
import gzip

import pytest


def test_the_response_chooses_the_format(site, show):
    site.serve("/a", b'{"n": [1]}', content_type="application/vnd.api+json")
    site.serve("/b", "żółw".encode("cp1250"), content_type="text/html; charset=windows-1250")
    site.serve("/c", b"<r><v>1</v></r>", content_type="application/atom+xml")
    site.serve("/d.json", b"[2]", content_type="text/plain")
    site.serve("/e", b"[3]", content_type="text/plain", content_disposition='attachment; filename="../x.json"')
    site.serve("/f.unknown", b"\x01\xff")
    site.serve("/g", gzip.compress(b"[4]"), content_type="application/json", content_encoding="gzip")
    site.serve("/h", status=204, content_type="application/json")
    assert show(
        'Data.fetch (at "/a") . at "n"',
        'Data.read (at "/b")',
        '(at "/c").to_uri.fetch.get_xpath "r/v/text()"',
        '["/d.json", "/e", "/g"].map (path-> Data.read (at path).to_uri . first)',
        'Data.read_text (at "/d.json") + "!"',
        'Data.fetch (at "/f.unknown")',
        'Data.fetch (at "/f.unknown") format=Bytes',
        'Data.fetch (at "/a") format=..Plain_Text . length',
        'Data.fetch (at "/h") . code',
    ) == [
        *("[1]", "żółw", "[1]", "[2, 3, 4]", "[2]!"),
        *("(Response 200 OK from SITE/f.unknown)", "[1, -1]", "10", "204 No Content"),
    ]


def test_tables(site, show, tmp_path):
    site.serve("/a.csv", "city,n\nŁódź,1\n".encode("cp1250"), content_type="text/plain; charset=windows-1250")
    site.serve("/b", b"x|y\n1|2\n")
    site.serve("/broken.xlsx", b"no workbook")
    site.routes["/book.xlsx"] = lambda request: request.reply((tmp_path / "book.xlsx").read_bytes())
    *read, broken = show(
        'Data.read (at "/a.csv") . write "book.xlsx" . name',
        'Data.read (at "/book.xlsx") . sheet 1 . at "city" . to_vector',
        'Data.fetch (at "/b") format=(..Delimited "|") . column_names',
        'Data.read (at "/broken.xlsx")',
    )
    assert read == ["book.xlsx", "[Łódź]", "[x, y]"]
    assert broken.startswith("File_Error: The file SITE/broken.xlsx is corrupted")


def test_a_format_of_ones_own_reads_a_copy_that_is_then_deleted(site, run_enso):
    site.serve("/a.ini", b"x=1")
    outcome = run_enso(
        f"""
        type Ini
            read self file _ = [file, file.read_text]
        main =
            result = Data.fetch "{site.url}/a.ini" format=Ini
            IO.println [result.first.extension, result.first.exists, result.second]
        """
    )
    assert outcome.lines == ["[.ini, False, x=1]"]


def test_a_raw_response(site, show):
    site.serve("/a", b"[1]", x_name="value", content_type="text/plain")
    site.serve("/moved", status=301, location="/a")
    site.serve("/gone", b"no", status=410)
    raw = 'Data.fetch (at "/moved") format=Raw_Response'
    assert show(
        f'{raw} |> r-> [r.uri, r.get_header "X-NAME", r.content_length, r.decode_as_json, r.decode_as_text]',
        f'{raw} . write "saved" . read_text',
        'Data.fetch (at "/a") ..Head . code',
        'HTTP.new.request (Request.get (at "/gone")) False . decode_as_text',
        'HTTP.new follow_redirects=False . request (Request.get (at "/moved")) . catch . status_code',
    ) == ["[SITE/a, value, 3, [1], [1]]", "[1]", "200 OK", "no", "301 Moved Permanently"]


def test_bodies(site, show, tmp_path):
    (tmp_path / "up.bin").write_bytes(b"a b")
    site.serve("/again", status=307, location="/")
    form = 'Dictionary.from_vector [["k", "é&"], ["f", File.new "up.bin"]]'
    bodies = [
        '"é"',
        "(Request_Body.Text 'a' Encoding.utf_16_le 'text/csv')",
        "[1, Nothing]",
        "(File.new 'up.bin')",
        f"(Request_Body.Form_Data ({form}) True)",
        f"(Request_Body.Form_Data ({form}))",
    ]
    methods = show(*(f'Data.post (at "/again") {body} ..Put . at "method"' for body in bodies))
    assert methods == ["PUT"] * len(bodies)
    *sent, (content_type, parts) = [(each.headers["Content-Type"], each.body) for each in site.requests[1::2]]
    assert sent[:4] == [
        ("text/plain; charset=UTF-8", "é".encode()),
        ("text/csv; charset=UTF-16LE", b"a\0"),
        ("application/json", b"[1,null]"),
        ("application/octet-stream", b"a b"),
    ]
    assert sorted(sent[4][1].split(b"&")) == [b"f=a+b", b"k=%C3%A9%26"]
    message = email.message_from_bytes(f"Content-Type: {content_type}\n\n".encode() + parts)
    found = {part.get_filename(): part.get_payload(decode=True) for part in message.get_payload()}
    assert found == {None: "é&".encode(), "up.bin": b"a b"}


def test_headers_and_arguments(site, show):
    site.serve("/login", set_cookie="session=1")
    headers = '[["A", "1"], Pair.new "B" "2", Header.authorization_basic "u" "p"]'
    assert show(
        f'Data.fetch (at "/") headers={headers} |> seen-> ["a", "b", "authorization"].map seen.at',
        '((at "").to_uri / "a b").add_query_argument "q" "1&2" . fetch . at "path"',
        'Data.fetch (at "/login") . if_not_error (Data.fetch (at "/") . get "cookie")',
    ) == ["[1, 2, Basic dTpw]", "/a%20b?q=1%262", "Nothing"]


def test_a_proxy_is_asked_for_the_whole_url(site, start_site, show):
    proxy = start_site()
    client = f'HTTP.new proxy=(Proxy.Address "127.0.0.1" {proxy.server_port})'
    assert show(f'{client} . request (Request.get (at "/a")) . decode . at "path"') == ["SITE/a"]
    assert not site.requests


@pytest.mark.parametrize(
    ("expression", "complaint"),
    [
        ("Data.fetch 'ftp://127.0.0.1/a'", "only a URL that starts with http:// or https://"),
        ("Data.fetch 'http://127.0.0.1:99999/'", "99999 is not a port"),
        ("Data.fetch 'http://a b/'", "illegal character in the host at index 8"),
        ("Data.fetch (at '/') ..Post", "Unsupported method POST"),
        ("Data.post (at '/') method=..Get", "Unsupported method GET"),
        ("Data.fetch (at '/') headers=[['A', 'x\\r\\nB: secret']]", "the header A has a line break"),
        ("Data.fetch (at '/') headers=[['A B', 'x']]", "'A B' cannot be the name of a header"),
        ("Data.post (at '/') 'ab' headers=[['Content-Length', '1']]", "follows from the body"),
        ("Data.fetch (at '/') headers=['A']", "a pair of two texts"),
        ("Data.post (at '/') (File.new 'missing')", "No such file or directory: 'missing'"),
        ("Data.post (at '/') (Request_Body.Text 'é' Encoding.ascii)", "Encoding issues at 0"),
        ("Context.Output.with_disabled (Data.post (at '/') 'a')", "Cannot make a POST request while the Output"),
        ("Context.Output.with_disabled (Data.download (at '/') 'a')", "Cannot write to a file while the Output"),
    ],
)
def test_a_bad_request_is_never_sent(site, show, expression, complaint):
    (message,) = show(expression)
    assert complaint in message and "secret" not in message
    assert not site.requests
