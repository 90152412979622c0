"""Archived HTML is shown so that it can run nothing, fetch nothing and lead nowhere."""
import base64
import html
import random
import re

import pytest
from PIL import Image

from builders import mapi, pictures
from samples import mail

PNG = pictures.encode(Image.new("RGB", (4, 4), "red"), "PNG")
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" onload="pwn()"/>'
AWAY = "http://127.0.0.1:1/x"
IMG = "<img src=x onerror=pwn()>"

SHAPES = [
    "<script>pwn()</script>", "<scr<script>ipt>pwn()</scr</script>ipt>", f"<script/src={AWAY}>"
    "</script>", IMG, f"<IMG\nSRC='{AWAY}'\tONERROR=pwn()//>", f"<image src={AWAY}>",
    f"<img srcset='{AWAY} 1x' lowsrc={AWAY}><picture><source srcset={AWAY}></picture>",
    "<body onload=pwn() background=//host/a>", "<details open ontoggle=pwn()>d</details>",
    "<a href='java&#x09;script:pwn()' ping=//host target=_top>a</a>", "<area href=//host>",
    f"<a href='\"><script>pwn()</script>'>a</a><p title='&quot;&gt;{IMG}'>",
    f"<meta http-equiv=refresh content='0;url={AWAY}'><base href={AWAY}><meta charset=utf-7>",
    f"<link rel=stylesheet href={AWAY}><link rel=dns-prefetch href=//host>",
    f"<form action={AWAY}><input autofocus onfocus=pwn() type=image src={AWAY}>"
    "<button formaction=javascript:pwn()>b</button></form><isindex action=//host>",
    f"<iframe srcdoc='{IMG}'></iframe><frameset onload=pwn()><frame src={AWAY}></frameset>",
    f"<object data={AWAY}><param name=a><embed src={AWAY}></object><applet code=a></applet>",
    f"<video poster={AWAY}><source src={AWAY} onerror=pwn()></video><bgsound src={AWAY}>",
    f"<table background={AWAY}><td background={AWAY}>c</table>",
    "<svg onload=pwn()><a xlink:href=javascript:pwn()><text>t</text></a><use href=//host#a />"
    "<animate attributeName=href values=javascript:pwn() /></svg>",
    f"<svg></p><style><a id='</style>{IMG}'></style></svg>",
    f"<svg><foreignObject><p><style></p>{IMG}</style></foreignObject><![CDATA[>{IMG}]]></svg>",
    f"<math><mtext><table><mglyph><style><!--</style><img title='--&gt;{html.escape(IMG)}'>",
    f"<form><math><mtext></form><form><mglyph><style></math>{IMG}</style>",
    *(f"<{name}><p title='</{name}>{IMG}'></{name}>" for name in (
        "noscript", "noembed", "noframes", "textarea", "title", "xmp", "template", "select")),
    f"<!--><script>pwn()</script>--><!-- --!>{IMG}--><?x >{IMG}?><!x {IMG}>",
    f"<!--[if mso]>{IMG}<![endif]--><![if !mso]>{IMG}<![endif]>", f"<plaintext>{IMG}",
    f"<p title=`{IMG}`>\0<\0script>pwn()</script>&lt;script&gt;&#60;b&#x3e;&amp;lt;",
    f"<style>@import '{AWAY}';@import url({AWAY});@font-face{{font-family:a;src:url({AWAY})}}"
    f"p{{background:url({AWAY});border-image:url({AWAY});cursor:url({AWAY})}}"
    f"@media all{{p{{background:url({AWAY})}}}}a[title^=x]{{color:red}}</style>",
    f"<style>p{{font-family:'</style>{IMG}'}}</style><style>p{{color:red}}<\\/style {{}}</style>",
    *(f'<p style="{html.escape(css)}">s</p>' for css in (
        f"background:url({AWAY})", r"background:u\72l(//host)", "background:ur/**/l(//host)",
        "background:image-set('//host' 1x)", "width:expression(pwn())", "behavior:url(a.htc)",
        "background:rgb(url(//host))", "font-family:'a;background:url(//host);'",
        "--a:url(//host);background:var(--a)", "position:fixed;top:0", "background:URL (//host)",
        "list-style:url(//host)", "content:url(//host)", "color:red}*{background:url(//host)")),
    f"<img src='data:image/svg+xml;base64,{base64.b64encode(SVG).decode()}'>",
    f"<img src='data:image/png;base64,{base64.b64encode(SVG).decode()}'>",
    "<img src='data:text/html,<script>pwn()</script>'><img src=data:,><img src=data:>",
    "+ADw-script+AD4-pwn()+ADw-/script+AD4-", "\x1b$B<p title='\x1b(B' onclick=pwn() '>",
    "<div>" * 3000 + IMG,
]

# Nothing but these can be written by the grammar below, so no parser can find more.
ELEMENTS = ("a|abbr|address|b|bdi|bdo|big|blockquote|br|caption|center|cite|code|col|colgroup|dd|"
            "del|dfn|div|dl|dt|em|font|h[1-6]|hr|i|img|ins|kbd|li|mark|ol|p|pre|q|rp|rt|ruby|s|"
            "samp|small|span|strike|strong|sub|sup|table|tbody|td|tfoot|th|thead|tr|tt|u|ul|"
            "var|wbr")
ATTRIBUTES = ("align|alt|bgcolor|border|cellpadding|cellspacing|class|color|colspan|dir|face|"
              "height|lang|rowspan|size|span|start|style|text|title|type|valign|value|width")
ATTRIBUTE = (f' (?:(?:{ATTRIBUTES})="[^"<>]*"'
             '|src="data:image/(?:png|jpeg|gif|webp|bmp);base64,[A-Za-z0-9+/=]+")')
PAGE = re.compile('<!DOCTYPE html>\n<html><head><meta charset="utf-8">\n'
                  '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'[^"]*">'
                  f"\n<style>([^<]*)</style></head>\n<body(?:{ATTRIBUTE})*>(.*)</body></html>\n",
                  re.S)


def inert(archive, item):
    """The page, which must be harmless."""
    page = archive.run("text", item.id, "--html").stdout.decode()
    sheet, body = PAGE.fullmatch(page).groups()
    rest = re.sub(f"<(?:{ELEMENTS})(?:{ATTRIBUTE})*>|</(?:{ELEMENTS})>", "", body)
    assert not re.search('[<>"\x00-\x08\x0e-\x1f]', rest)
    css = sheet + " ".join(map(html.unescape, re.findall(' style="([^"]*)"', page)))
    css = re.sub(r"(?i)\b(rgb|hsl)a?\([\d ,.%/]*\)", "", css)
    assert not re.search(r"[\\@(]|position|/\*", css)
    return page


def html_mail(body, **options):
    message = mail("plain")
    message.add_alternative(body, subtype="html", **options)
    return message


def test_known_ways_past_a_sanitizer_come_to_nothing(archive, read):
    groups = [SHAPES[start:start + 3] for start in range(0, len(SHAPES), 3)]
    messages = []
    for group in groups:
        messages.append(mail("plain"))
        for shape in group:
            messages[-1].add_alternative(f"<p>before</p>{shape}", subtype="html", cte="base64")
    items = read({f"{n}.eml": bytes(message) for n, message in enumerate(messages)})
    for item, group in zip(items, groups):
        page = inert(archive, item)
        assert page.count("<p>before</p>") == len(group) and "<img" not in page


def test_shapes_cut_and_joined_at_random_come_to_nothing(archive, read):
    chance, message = random.Random(9), mail("plain")
    for _ in range(400):
        pieces = [chance.choice(SHAPES[:-1]) for _ in range(6)]
        body = "".join(piece[chance.choice([0, chance.randrange(len(piece))]):]
                       [:chance.randrange(99)] for piece in pieces)
        message.add_alternative("<p>before</p>" + body, subtype="html", cte="base64")
    assert inert(archive, read({"a.eml": bytes(message)})).count("<p>before</p>") == 400


@pytest.mark.parametrize("encoding, words", [("utf-16", "Größe 東京"), ("shift_jis", "契約書の表示です"),
                                             ("iso-2022-jp", "契約書"), ("koi8-r", "Договор")])
def test_any_encoding_becomes_utf_8(archive, read, encoding, words):
    page = f"<html><meta charset={encoding}><p>{words}</p>{IMG}<script>pwn()</script>"
    shown = inert(archive, read({"a.html": page.encode(encoding)}))
    assert f"<p>{words}</p>" in shown and "pwn" not in shown


def test_layout_words_and_addresses_are_kept(archive, read):
    item = read({"a.html": """<html><title>Tab</title><style><!-- p.Mso, li {margin:0; mso-a:b;
        font-family:"Times New Roman",serif} --></style><body bgcolor=black text=white>
        <table width=100%><tr><td colspan=2 style='color:rgb(1, 2, 3);display:none'>1 &lt; 2</table>
        <a href="https://example.com/?a=1&amp;b">here</a><img src=//example.com/p alt=Logo>
        <form><input value=typed></form><o:p>odd</o:p></body></html><p>footer"""})
    page = inert(archive, item)
    for part in ('p.Mso, li{margin:0;font-family:"Times New Roman",serif;}',
                 '<body bgcolor="black" text="white">', '<table width="100%">',
                 '<td colspan="2" style="color:rgb(1, 2, 3);">1 &lt; 2</td>',
                 '<a title="https://example.com/?a=1&amp;b">here</a>',
                 'title="//example.com/p">Logo</span>', ">typed<", "odd", "footer"):
        assert part in page
    assert "Tab<" not in page and archive.summary("pages", item.id)["html"]


def test_only_real_pictures_that_came_with_it_are_shown(archive, read):
    own = base64.b64encode(PNG).decode()
    message = html_mail("<img src='CID:a%40b'><img src=cid:svg><img src=cid:cut><img src=cid:none>"
                        f"<img src='data:text/html;base64,{own}'>")
    for name, content in ("a@b", PNG), ("svg", SVG), ("cut", PNG[:20]):
        message.get_payload()[1].add_related(content, "image", "png", cid=f"<{name}>")
    page = inert(archive, read({"a.eml": bytes(message)}, "--no-ocr"))
    assert page.count(f'<img src="data:image/png;base64,{own}"') == page.count("<img") == 2
    assert re.findall('title="cid:(.*?)"', page) == ["svg", "cut", "none"]


def test_outlooks_forms_are_shown_and_an_attached_message_is_its_own(archive, read):
    picture = mapi.attachment("logo.png", PNG, {0x3712: "logo"})
    wrapped = rb"{\rtf1\ansi\fromhtml1{\*\htmltag <b onclick=pwn()>}bold{\*\htmltag </b>}}"
    outlook, in_rtf, outer = read({
        "a.msg": mapi.msg(mapi.Message({0x1013: b"<i>Hi</i><img src=cid:logo>"}, (), [picture])),
        "b.msg": mapi.msg(mapi.Message({0x1009: mapi.compressed_rtf(wrapped)})),
        "c.eml": bytes(mail("see below", [("inner.eml", html_mail("<u>inner</u>"))]))}, "--no-ocr")
    assert '<i>Hi</i><img src="data:image/png' in inert(archive, outlook)
    assert "<b>bold</b>" in inert(archive, in_rtf)
    assert not archive.summary("pages", outer.id)["html"]
    assert "no HTML" in archive.refusal("text", outer.id, "--html")
    assert "<u>inner</u>" in inert(archive, outer.inside()[0])
