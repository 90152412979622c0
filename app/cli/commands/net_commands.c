/* The commands of muniment-net, as both executables list them. */
#include "app/cli/commands.h"

const Command command_verify = {
    "verify", "",
    "Read all evidence, and name whatever is damaged or missing\n\n"
    "It also checks each time stamp, and the checkpoints at each witness. With --slice it reads\n"
    "only so much, starting with what has gone longest unchecked.",
    NULL};

const Command command_volume = {
    "volume",
    "list | seal [VOLUME] | export VOLUME DIR | detach VOLUME [DIR] | attach VOLUME [SRC] | move "
    "LABEL | forget LABEL",
    "Put content volumes on media, take them offline, and bring them back\n\n"
    "  muniment volume seal\n"
    "  muniment volume export content-000001 /media/disk --label DISK-7\n"
    "  muniment volume detach content-000001 --place 'the vault, shelf 3'\n"
    "  muniment volume attach content-000001 /media/disk\n\n"
    "Searches and holds cover offline volumes. 'move' records a medium's new place, and 'forget'\n"
    "that it was erased or destroyed.",
    NULL};

const Command command_replicate = {
    "replicate", "[DEST]",
    "Bring a copy in a folder or at s3://BUCKET/PREFIX up to date, and check it\n\n"
    "Without DEST, every copy that 'muniment copies list' shows. Credentials come from\n"
    "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or from ~/.aws/credentials. In a bucket with\n"
    "Object Lock, each pack is locked until its earliest due date, and held as its records are.",
    NULL};

const Command command_restore = {
    "restore", "SRC DIR --recovery-key FILE",
    "Make a working archive from a copy alone\n\n"
    "It is searchable as soon as the register is back, and the content follows. If it is stopped,\n"
    "the same command carries on.",
    NULL};

const Command command_drill = {
    "drill", "SRC",
    "Rehearse a restore in a scratch folder, time it, and sign a report\n\n"
    "It fails if bytes or searches differ, or the whole archive would not be searchable in 4 "
    "hours.",
    NULL};

const Command command_repair = {
    "repair", "SRC", "Mend damaged or missing files from a copy, a medium or a backup", NULL};

const Command command_stamp = {
    "stamp", "take | list | export ENTRY DIR",
    "Have an RFC 3161 authority put its time on the newest checkpoint\n\n"
    "  muniment stamp take --url https://tsa.example/ --authority root.pem\n\n"
    "Later, 'take' needs neither option. 'export' writes what 'openssl ts -verify' reads.",
    NULL};

const Command command_witness = {
    "witness", "add ADDRESS | remove ADDRESS | publish | check [ADDRESS] | list",
    "Keep checkpoints where the administrator cannot change them\n\n"
    "A witness is a folder, s3://BUCKET/PREFIX, or a URL that answers GET and PUT. With one,\n"
    "'muniment verify' catches an archive that was rolled back or rewritten.",
    NULL};

const Command command_source = {
    "source",
    "add NAME [ADDRESS...] | change NAME | list | show NAME | test NAME | survey NAME | rule NAME "
    "ADDRESS | "
    "audit NAME [LIBRARY] | pause NAME | resume NAME | stop NAME | move NAME FROM TO | remove NAME",
    "Name the places to crawl, try them, and see how fresh each is\n\n"
    "  muniment source add legal https://docs.corp.example/sites/legal --kind sharepoint \\\n"
    "      --login ntlm --user 'CORP\\archive' --password 'file /etc/muniment/legal'\n"
    "  muniment source test legal\n"
    "  muniment crawl legal\n\n"
    "'add' and 'change' take a file of KEY = VALUE lines with --file, and each key as an option. "
    "An\n"
    "empty value takes a key out. 'show' prints that file.",
    NULL};

const Command command_crawl = {
    "crawl", "[SOURCE...]",
    "Capture what has changed at the sources given, or at every one, and make it searchable\n\n"
    "A crawl that was stopped or killed goes on from where it was.",
    NULL};

const Command command_alert = {
    "alert", "add NAME | list | remove NAME | test NAME | run | mail",
    "Tell of a search's new items, or of failures, by mail or webhook\n\n"
    "  muniment alert mail --server mail.corp.example --sender archive@corp.example\n"
    "  muniment alert add Pricing --saved Pricing --matter Acme --user ana --every day\n"
    "  muniment alert add Upkeep --failures --webhook https://hooks.corp.example/archive\n\n"
    "'run' sends what is due; the daemon and the web server call it each minute.",
    NULL};

const Command command_location = {
    "location",
    "add NAME ADDRESS|FILE | change NAME [ADDRESS|FILE] | list | test NAME [QUERY] | "
    "triggers QUERY | search QUERY | remove NAME",
    "Name other servers, whose results are shown beside the archive's by OpenSearch\n\n"
    "  muniment location add Wiki https://wiki.corp.example/opensearch.xml --roles all\n"
    "  muniment location add Dockets 'https://dockets.example/rss?q={searchTerms}' --prefix case\n"
    "  muniment location test Wiki\n"
    "  muniment search valve --outside\n\n"
    "ADDRESS is a description's or a template, and FILE a description. 'triggers' shows what a\n"
    "query would send to each. The ledger has every query that is sent.",
    NULL};

const Command command_daemon = {
    "daemon", "",
    "Run the sources' schedules, and OCR, verification, copies, time stamps, alerts and "
    "retention\n\n"
    "WHEN is like 'every 6 hours', 'daily 02:00', 'sunday 01:00' or 'never'.",
    NULL};

const Command command_offload = {
    "offload",
    "report [SOURCE] | plan SOURCE | list | show PLAN | approve PLAN | run PLAN | cancel PLAN | "
    "put-back ID",
    "Remove old versions from SharePoint, once they are safe here, to keep it within its budget\n\n"
    "A version goes only after it was read back from the archive and its copies, and matched with\n"
    "the source's. 'put-back' adds a version to its library as a file of its own.",
    NULL};

const Command command_serve = {
    "serve", "[--listen HOST:PORT]",
    "Give people the web application, and programs its API\n\n"
    "  muniment user add ana --role administrator\n"
    "  muniment serve\n"
    "  muniment serve --listen 0.0.0.0:8443 --certificate site.pem --key site.key\n\n"
    "Without a certificate it listens only on this machine. /api/openapi.json describes the API.",
    NULL};
