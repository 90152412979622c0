#include "app/cli/narrate/hold.h"

#include "app/cli/output.h"
#include "app/cli/output/hold_output.h"
#include "retention/holds/notices.h"

static void tell_set(Story *story, const char *before, const char *key, Slice encoded)
{
    g_autoptr(NumberSet) set = numberset_decode(encoded, story->event->entry.number);
    if (!set || encoded.size == 0)
        return;
    json_put(story->facts, key, json_of_count(numberset_count(set)));
    g_string_append_printf(story->words, "%s%s", before,
                           counted(numberset_count(set), "record", "records").text);
}

static bool tell_placing(Story *story)
{
    const Entry *entry = &story->event->entry;
    HoldPlacing placing;
    if (!act_decode(story->event, HOLD_PLACING_MEMBERS, &placing, NULL))
        return false;
    if (!placing.name) {
        tell_set(story, "went on with the hold before, naming another ", "ids", placing.named);
        tell_set(story, "noted that ", "covered", placing.pinned);
        if (entry->subject)
            g_string_append_printf(
                story->words, " met the terms of the hold at #%" G_GUINT64_FORMAT, entry->subject);
        return true;
    }
    g_autoptr(Holds) holds = holds_new();
    const Hold *hold = holds_take(holds, entry, &placing, NULL);
    if (!hold)
        return false;
    g_autofree char *terms = hold_terms(hold);
    tell(story, "placed the hold ", "hold", hold->name);
    g_string_append_printf(story->words, " on %s", terms);
    json_put_terms(story->facts, hold);
    tell(story, "; reason: ", "reason", hold->reason);
    return true;
}

static bool tell_release(Story *story)
{
    HoldRelease release;
    if (!act_decode(story->event, HOLD_RELEASE_MEMBERS, &release, NULL))
        return false;
    tell(story, "released the hold ", "hold", release.name);
    tell(story, "; reason: ", "reason", release.reason);
    return true;
}

static bool tell_letter(Story *story)
{
    Letter letter;
    if (!act_decode(story->event, LETTER_MEMBERS, &letter, NULL))
        return false;
    tell(story, "issued the ", "kind", letter.kind);
    tell(story, " notice ", "notice", notice_id(story->event->entry.number).text);
    tell(story, " to ", "custodian", letter.custodian);
    tell(story, " at ", "address", letter.address);
    tell(story, ", for the hold ", "hold", letter.hold);
    tell(story, NULL, "subject", letter.subject);
    json_put(story->facts, "text", json_string(letter.text));
    return true;
}

static bool tell_answer(Story *story)
{
    Acknowledgement answer;
    if (!act_decode(story->event, ACKNOWLEDGEMENT_MEMBERS, &answer, NULL))
        return false;
    tell(story, "recorded that ", "custodian", answer.custodian);
    tell(story, " acknowledged the notice ", "notice", notice_id(answer.notice).text);
    tell(story, " of the hold ", "hold", answer.hold);
    tell_time(story, " at ", "date", answer.date);
    tell(story, "; note: ", "note", answer.note);
    return true;
}

static void tell_veiled(Story *story)
{
    static const char *const deeds[] = {[ACTION_HOLD_PLACED] = "placed the hold ",
                                        [ACTION_HOLD_RELEASED] = "released the hold ",
                                        [ACTION_NOTICE_ISSUED] = "issued a notice of the hold ",
                                        [ACTION_NOTICE_ACKNOWLEDGED] =
                                            "recorded an answer to a notice of the hold "};
    const Entry *entry = &story->event->entry;
    HoldPlacing placing = {0};
    if (entry->action == ACTION_HOLD_PLACED &&
        act_decode(story->event, HOLD_PLACING_MEMBERS, &placing, NULL) && !placing.name)
        tell_placing(story);
    else
        tell(story, deeds[entry->action], "hold",
             hold_id(entry->subject ? entry->subject : entry->number).text);
    json_put(story->facts, "withheld", json_true());
}

void tell_hold_act(Story *story)
{
    static bool (*const tellers[])(Story *) = {[ACTION_HOLD_PLACED] = tell_placing,
                                               [ACTION_HOLD_RELEASED] = tell_release,
                                               [ACTION_NOTICE_ISSUED] = tell_letter,
                                               [ACTION_NOTICE_ACKNOWLEDGED] = tell_answer};
    const Entry *entry = &story->event->entry;
    if (holds_present_veil() == VEIL_ALL)
        tell_veiled(story);
    else if (!tellers[entry->action](story))
        g_string_append_printf(story->words, "%s, whose detail is malformed", entry->action_name);
}

uint64_t hold_act_matter(const Event *event)
{
    /* All four messages have it in the same field. */
    static const Member members[] = {MEMBER(3, NUMBER, HoldRelease, matter), {0}};
    HoldRelease any = {0};
    return act_decode(event, members, &any, NULL) ? any.matter : 0;
}
