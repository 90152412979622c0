/* One file defines each. */
#pragma once
#include "app/cli/invocation.h"

extern const Command command_init, command_ingest, command_search, command_explain, command_get,
    command_history, command_exceptions, command_crawls, command_log, command_status,
    command_custodian, command_checkpoint, command_public_key, command_prove, command_check_proof,
    command_rebuild, command_config, command_fields, command_text, command_show, command_ocr,
    command_reprocess, command_attach;
extern const Command command_cap;
extern const Command command_cluster;
extern const Command command_pages, command_trail, command_dossier;
extern const Command command_serve, command_user, command_token;
extern const Command command_export;
extern const Command command_batch;
extern const Command command_people;
extern const Command command_policy, command_event;
extern const Command command_hold, command_notice;
extern const Command command_matter, command_scope, command_saved, command_tag, command_owner;
extern const Command command_dispose, command_erase, command_retention;
extern const Command command_timeline, command_diff, command_terms, command_sample, command_receipt;
extern const Command command_produce, command_productions, command_redact, command_clawback,
    command_verify_production;
extern const Command command_duplicates, command_similar, command_thread, command_known;
extern const Command command_links;
extern const Command command_certificate, command_check_certificate, command_why, command_forecast;

extern const Command command_hand_over;
extern const Command command_key, command_copies, command_health, command_confirm_restore,
    command_check_volume, command_check_drill, command_check_audit;

/* These have no `run`; see program.h. */
extern const Command command_verify, command_volume, command_replicate, command_restore,
    command_drill, command_repair, command_stamp, command_witness, command_source, command_crawl,
    command_daemon, command_offload;
extern const Command command_alert, command_location;
