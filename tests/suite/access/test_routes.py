"""Every route, as every role and without a login. Who may use each is set down here anew."""
import re
from collections import Counter
from urllib.parse import quote

from harness import write
from serving import PASSWORD

LETTERS = {"A": "admin", "M": "records", "C": "counsel", "R": "reviewer", "U": "auditor",
           "E": "employee"}
ALL, STAFF, TEAM, LAW, KEEPERS = "AMCRUE", "AMCU", "ACR", "AC", "AM"
NO_AUDITOR = "AMCRE"


class Tour:
    """The last of those who may make a change makes it; the others show that they pass the gate."""

    def __init__(self, server):
        self.server, self.tried, self.refused = server, set(), Counter()
        self.clients = {letter: server.sign_in(user) for letter, user in LETTERS.items()}
        self.names = {"matter": "Acme"}

    def __call__(self, roles, call, status=None, **parameters):
        method, pattern = call.split()
        operation = self.server.description["paths"]["/api" + pattern][method.lower()]
        route = re.sub("{(.*?)}", lambda found: quote(str(self.names[found[1]]), safe=""), pattern)
        body = operation.get("requestBody", {}).get("content", {}).get("application/json")
        takes = [each["name"] for each in operation["parameters"] if each["in"] == "query"]
        takes += body["schema"]["properties"] if body else []
        self.tried.add(f"{method} /api{pattern}")

        assert self.server.client().call(method, route, **parameters).status == 401
        for letter, client in self.clients.items():
            if letter not in roles:
                assert "your role" in client.refusal(403, method, route, **parameters), call
                self.refused[LETTERS[letter]] += 1
        for letter in roles:
            client = self.clients[letter]
            own = {"matter": "Acme"} if letter in TEAM and "matter" in takes else {}
            if method != "GET" and letter != roles[-1]:
                assert "takes no" in client.refusal(400, method, route, unheard="of",
                                                    **parameters), call
                continue
            reply = client.call(method, route, **own | parameters)
            assert reply.status in ((status,) if status else (200, 202)), (call, letter, reply.body)
        if reply.status == 202:
            job = client.finish(reply)
            assert job["state"] == "done" or status, job
            self.names["job"] = job["job"]
        return reply.json and reply.json.get("data")


def search_and_read(tour, ids):
    for route in ("search", "search.csv", "reading", "explanation"):
        tour(ALL, f"GET /{route}", query="pric*")
    for route in ("terms", "terms.csv"):
        tour(ALL, f"POST /{route}", file="price\nvalve")
    tour(LAW, "POST /receipts", query="price")
    tour(ALL, "GET /exceptions")
    tour(ALL, "GET /exceptions/counts", by="reason")
    tour(STAFF, "GET /custodians")
    tour.names["name"] = "A/B #1"
    for route in ("saved-searches", "scopes"):
        tour("AMC", f"POST /{route}", name="A/B #1", query="price", stem=True)
        tour("AMUCR", f"GET /{route}")
        tour("AMC", f"DELETE /{route}/{{name}}")

    tour.names |= {"id": ids["agreement.pdf#2"], "other": ids["agreement.pdf"], "page": 2}
    tour("AMCR", "POST /taggings", tag="Responsive", query="price", note="Seen")
    tour("AMCR", "POST /untaggings", tag="Responsive", ids=[ids["agreement.pdf"]])
    tour("AMUCR", "GET /tags")
    tour(TEAM, "POST /redactions", ids=[tour.names["id"]], page=1, box="1,1,9,9", reason="Secret")
    (redaction,) = tour(TEAM, "GET /items/{id}/redactions")
    tour.names["redaction"] = redaction["redaction"]
    tour(TEAM, "DELETE /redactions/{redaction}")
    for ending in ("", "/pages/{page}", "/content", "/proven.zip", "/versions", "/diff/{other}",
                   "/similar"):
        tour(ALL, "GET /items/{id}" + ending)
    for ending in ("/text", "/pages"):
        tour(ALL, "GET /items/{id}" + ending, query="price")
    tour(STAFF + "R", "GET /items/{id}/trail")
    tour(STAFF, "GET /items/{id}/dossier.pdf")
    tour(STAFF, "GET /items/{id}/why")
    tour.names["id"] = ids["rebate.eml"]
    tour(ALL, "GET /items/{id}/html")
    tour(ALL, "GET /items/{id}/thread")
    tour(ALL, "GET /items/{id}/links")


def ask_about_people(tour):
    tour.names["person"] = "sales@example.com"
    assert tour(ALL, "GET /people", person="directer")[0]["address"] == "director@example.com"
    tour(ALL, "GET /people/{person}", 404)
    assert len(tour(ALL, "GET /experts", query="price")) == 2
    assert len(tour(ALL, "GET /contacts", person="sales@example.com")) == 2
    assert len(tour(ALL, "GET /writings", query="price", writer="director@example.com")) == 1


def hold(tour):
    terms = {"name": "Suit", "reason": "Filed", "custodians": ["Sales"]}
    tour(LAW, "POST /hold-previews", **terms)
    tour.names["hold"] = f"H{tour(LAW, 'POST /holds', **terms)['entry']}"
    tour(STAFF, "GET /holds")
    for ending in ("", "/records"):
        for letter in "MCU":
            name = tour.names["hold"] if letter == "U" else "Suit"
            tour.clients[letter].get(f"/holds/{name}{ending}")
    tour.names["hold"] = "Absent"
    tour(STAFF, "GET /holds/{hold}", status=404)
    tour(STAFF, "GET /holds/{hold}/records", status=404)
    tour.names["hold"] = "Suit"
    tour.names["notice"] = tour(LAW, "POST /holds/{hold}/notices", text="Keep it all.")[0]["notice"]
    tour(LAW, "POST /holds/{hold}/reminders")
    tour(LAW, "GET /notices/{notice}")
    assert len(tour(NO_AUDITOR, "GET /session/notices")) == 2
    tour(NO_AUDITOR, "POST /session/notices/{notice}/acknowledgement")
    tour(LAW, "POST /holds/{hold}/notices", custodians=["Finance"])
    tour(LAW, "POST /holds/{hold}/acknowledgements", custodian="Finance", note="By phone")
    tour("AMC", "GET /recipients")
    tour(LAW, "POST /holds/{hold}/release", reason="Settled")
    tour(LAW, "POST /holds/{hold}/release-notices")


def collect_review_and_produce(tour):
    matter = "/matters/{matter}"
    upload = tour(LAW, f"POST {matter}/uploads", name="Disk", custodian="Sales")
    tour.names["upload"] = upload["upload"]
    tour(LAW, "PUT /uploads/{upload}/file", content=b"abc", path="a.txt", size=3, offset=0)
    tour(LAW, "GET /uploads/{upload}")
    tour(LAW, "POST /uploads/{upload}/capture", files=1)
    tour(LAW, f"GET {matter}/uploads")
    tour(LAW, "DELETE /uploads/{upload}")

    tour(LAW, f"POST {matter}/batches", name="First", query="price", size=2)
    tour.names["batch"] = tour(TEAM, f"POST {matter}/batch-takings")["name"]
    batch = matter + "/batches/{batch}"
    tour(TEAM, f"POST {batch}/release")
    tour(LAW, f"POST {batch}/assignment", reviewer="reviewer")
    tour(TEAM, f"POST {batch}/finishing", reason="Enough")
    tour(TEAM, f"GET {matter}/batches")
    tour(TEAM, f"GET {matter}/review")
    tour(LAW, f"POST {batch}/reopening")
    tour(LAW, f"DELETE {batch}")

    tour.names["production"] = "First/1"
    order = {"production": "First/1", "query": "name:reply", "prefix": "ABC"}
    tour(LAW, f"POST {matter}/production-drafts", **order)
    tour(LAW, f"POST {matter}/productions", **order)
    for ending in ("productions", "productions/{production}", "deliveries",
                   "deliveries/{production}"):
        tour(LAW, f"GET {matter}/{ending}")
    tour(LAW, f"DELETE {matter}/deliveries/{{production}}")
    tour(LAW, f"POST {matter}/productions/{{production}}/abandonment", reason="Never sent")
    tour("AMC", "GET /jobs")
    tour.names["job"] = "none"
    tour("AMC", "GET /jobs/{job}", 404)
    tour("AMC", "DELETE /jobs/{job}", 404)

    tour.names["matter"] = tour(LAW, "POST /matters", name="Cole", zone="Europe/Paris")["name"]
    tour(LAW, f"PATCH {matter}", description="Cole v. Us", unset="zone")
    tour(LAW, f"POST {matter}/closing")
    tour(LAW, f"POST {matter}/reopening")
    tour(LAW, f"GET {matter}")
    tour(LAW, "GET /matters")


def keep_records(tour, ids):
    text = tour(STAFF, "GET /policy")["text"].replace("7 years", "6 years")
    tour(KEEPERS, "POST /policy/check", file=text)
    tour(KEEPERS, "POST /policy/simulation", file=text)
    tour(KEEPERS, "POST /policy/simulation/records", file=text, effect="all")
    tour(KEEPERS, "PUT /policy", file=text, reason="Shorter")
    tour(KEEPERS, "POST /events", event="left", custodian="Sales", date="2024-05-31")
    tour(KEEPERS, "POST /event-imports", file="event,key,date\nleft,Finance,2024-06-30\n")
    tour(KEEPERS, "POST /event-withdrawals", event="left", key="Sales", reason="Still here")

    tour.names["plan"] = tour(KEEPERS, "POST /plans")["plan"]
    tour(KEEPERS, "POST /plans/{plan}/cancellation", reason="Again")
    tour.names["plan"] = tour(KEEPERS, "POST /plans")["plan"]
    first, second = ids["ledger-2009.txt"], ids["ledger-2010.txt"]
    tour(KEEPERS, "POST /plans/{plan}/inclusions", ids=[first], reason="Reviewed")
    tour(KEEPERS, "POST /plans/{plan}/strikes", ids=[first], reason="Keep")
    plan = tour(KEEPERS, "POST /plans/{plan}/deferrals", ids=[second], until="2099", reason="Audit")
    tour("AMC", "POST /plans/{plan}/approvals", list=plan["list"], password=PASSWORD)
    tour(KEEPERS, "POST /plans/{plan}/run")
    for ending in ("", "/records", "/records.csv", "/certificate.pdf", "/certificate.json"):
        tour(STAFF, "GET /plans/{plan}" + ending)
    tour(KEEPERS, "POST /replications")
    tour(KEEPERS, "POST /verifications")
    tour.names["when"] = "now"
    for route in ("status", "health", "forecast", "forecast/{when}", "copies", "checkpoint",
                  "plans",
                  "policy/history", "policy/records", "events", "log.csv", "searches.csv"):
        tour(STAFF, f"GET /{route}")
    tour(STAFF, "GET /log", last=1000)
    tour(STAFF, "GET /searches", last=1000)


def crawl(tour, share):
    write(share / "memo.txt", "A memo")
    tour.names["source"] = tour(KEEPERS, "POST /sources", name="Share", start=[str(share)])["name"]
    tour(KEEPERS, "PATCH /sources/{source}", rules=["exclude *.tmp"])
    for ending in ("test", "pause", "resumption", "crawls"):
        tour(KEEPERS, "POST /sources/{source}/" + ending)
    tour.names |= {"crawl": tour(STAFF, "GET /crawls")[-1]["crawl"], "of": "stored", "plan": "O1"}
    for route in ("sources", "sources/{source}", "crawls/{crawl}/{of}", "crawl-failures", "budgets",
                  "offloads"):
        tour(STAFF, f"GET /{route}")
    tour(KEEPERS, "POST /offloads", 202, source="Share")
    tour(STAFF, "GET /offloads/{plan}", 404)
    tour(KEEPERS, "POST /offloads/{plan}/approvals", 404, password=PASSWORD)
    tour(KEEPERS, "POST /offloads/{plan}/run", 202)
    tour(KEEPERS, "POST /offloads/{plan}/cancellation", 404, reason="None")
    tour(KEEPERS, "DELETE /sources/{source}", reason="Gone")


def federate(tour):
    for route in ("search.atom", "search.rss"):
        tour(ALL, f"GET /{route}", query="price")
    tour.names["location"] = tour("A", "POST /locations", name="Wiki", trigger_prefix="wiki",
                                  address="http://127.0.0.1:1/?q={searchTerms}")["location"]
    tour("A", "PATCH /locations/{location}", query_template="site:x {searchTerms}")
    tour("A", "GET /locations")
    tour("A", "POST /locations/{location}/test")
    tour(ALL, "GET /outside-triggers", query="wiki price")
    tour(ALL, "POST /outside-searches", query="price")
    tour.names["job"] = "none"
    tour(ALL, "GET /outside-searches/{job}", 404)
    tour(ALL, "DELETE /outside-searches/{job}", 404)
    tour("A", "DELETE /locations/{location}")


def manage(tour):
    tour("A", "PATCH /alert-settings", server="127.0.0.1:1", sender="archive@example.com")
    tour(NO_AUDITOR, "GET /alert-settings")
    tour.names["alert"] = tour(NO_AUDITOR, "POST /alerts", name="Prices", query="price")["id"]
    tour(NO_AUDITOR, "POST /alerts/{alert}/test")
    tour(NO_AUDITOR, "GET /alerts")
    tour(NO_AUDITOR, "DELETE /alerts/{alert}")

    tour.names["user"] = tour("A", "POST /users", name="new", role="counsel")["name"]
    tour("A", "PATCH /users/{user}", role="reviewer", matters=["Acme", "Bolt"])
    tour("A", "POST /users/{user}/disabling")
    tour(LAW, "GET /users")
    for roles, route in (("A", "/tokens"), (NO_AUDITOR, "/session/tokens")):
        tour.names["token"] = tour(NO_AUDITOR, "POST /session/tokens", name="Script")["id"]
        tour(roles, f"GET {route}")
        tour(roles, f"DELETE {route}/{{token}}")
    tour(ALL, "GET /session")
    tour(ALL, "PUT /session/password", password=PASSWORD, new_password="another long password")
    tour(ALL, "DELETE /session")


def hand_over(tour, firm):
    """A receiver has this one route, and nobody else has it."""
    firm.run("user", "add", "main", "--role", "receiver", "--no-password")
    token = firm.printed("token", "issue", "Main", "--user", "main").strip()
    receiver = tour.server.client(Authorization=f"Bearer {token}")
    key = firm.printed("public-key", "--receiving").strip()
    assert receiver.get("/pouch", receiver=key).startswith(b"MUNPOUCH")
    tour.tried.add("GET /api/pouch")
    for letter, client in tour.clients.items():
        assert "your role" in client.refusal(403, "GET", "/pouch", receiver=key)
        tour.refused[LETTERS[letter]] += 1
    assert {path for path, operations in tour.server.description["paths"].items()
            for each in operations.values()
            if "receiver" in each.get("x-roles", ())} == {"/api/pouch"}


def test_each_route_serves_its_roles_and_refuses_the_others(server, firm, share, tmp_path):
    firm.run("replicate", tmp_path / "copy")
    tour = Tour(server)
    search_and_read(tour, firm.ids)
    ask_about_people(tour)
    hold(tour)
    collect_review_and_produce(tour)
    keep_records(tour, firm.ids)
    crawl(tour, share)
    federate(tour)
    hand_over(tour, firm)
    manage(tour)

    routes = {f"{method.upper()} {path}" for path, operations in server.description["paths"].items()
              for method in operations}
    assert routes - tour.tried == {"GET /api/openapi.json", "POST /api/session",
                                   "GET /api/opensearch.xml", "GET /api/opensearch.osdx"}
    told = Counter(entry["actor"].split(":")[0] for entry in server.accesses()
                   if entry["kind"] == "refusal" and "your role" in entry["cause"])
    assert told == tour.refused
    firm.run("verify")
