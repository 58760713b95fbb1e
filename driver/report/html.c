// report.html: its head, and the order of its parts.
#include "driver/report/html.h"

#include "driver/report/escape.h"
#include "driver/report/report.h"
#include "driver/report/wording.h"

#include <inttypes.h>

static const char page_head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<title>irvet report</title><style>\n"
    ":root{color-scheme:light dark}\n"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:1300px;margin:2em auto;padding:0 1em}\n"
    "h2{margin-top:1.6em;border-bottom:1px solid #8885}\n"
    "h3,figcaption{font-size:1em;font-weight:600;margin:.8em 0 .3em}\n"
    "pre{background:#8882;padding:.6em;margin:0;font-size:13px;white-space:pre-wrap}\n"
    "pre>*{display:block;min-height:1lh;padding-left:4ch;text-indent:-4ch;text-decoration:none}\n"
    "del{background:#e5484d40}ins{background:#30a46c40}\n"
    "pre,code,summary,td,li{overflow-wrap:anywhere}\n"
    "details{border:1px solid #8885;border-radius:4px;padding:.5em .8em;margin:.6em 0}\n"
    "summary{cursor:pointer}figure{margin:0}svg{width:100%;overflow:visible}\n"
    ".row{display:grid;grid-template-columns:repeat(auto-fit,minmax(300px,1fr));gap:0 1.5em}\n"
    ".row>*{min-width:0}table{border-collapse:collapse;width:100%}\n"
    "td,th{padding:.15em .5em;border-bottom:1px solid #8883;text-align:left;vertical-align:top}\n"
    ".number{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    "small{opacity:.75}.pass{min-width:9em}\n"
    ".tag{color:#fff;background:#666;border-radius:3px;padding:0 .4em;white-space:nowrap}\n"
    ".bad{background:#b3261e}.open{background:#9a6700}.good{background:#1a7f37}\n"
    "</style></head><body>\n";

void irv_html_element(irv_buffer *out, const char *tag, const char *text) {
  irv_buffer_printf(out, "<%s>", tag);
  irv_escape_markup(out, text);
  irv_buffer_printf(out, "</%s>", tag);
}

static void add_subject(irv_buffer *out, const irv_summary *summary) {
  const irv_subject_spec *subject = &summary->subject;
  const char *const parts[] = {subject->libllvm ? subject->libllvm
                                                : subject->programs[irv_spec_kind(subject)],
                               subject->passes, summary->versions.subject};
  irv_buffer_puts(out, "<p>");
  for (size_t i = 0; i < IRV_COUNT_OF(parts); i++) {
    if (!parts[i]) continue;
    irv_html_element(out, "code", parts[i]);
    irv_buffer_puts(out, " &middot; ");
  }
  if (summary->mixed_subjects) irv_buffer_puts(out, "and other subjects &middot; ");
  if (summary->seed.present)
    irv_buffer_printf(out, "seed %" PRIu64 " &middot; ", summary->seed.value);
  irv_buffer_printf(out, "%.0f s%s</p>\n", summary->seconds,
                    summary->interrupted ? ", interrupted" : "");
}

static void add_heading(irv_buffer *out, const irv_conclusion *c) {
  static const struct {
    const char *style, *of_gate, *of_other;
  } decisions[] = {[IRV_DECISION_ACCEPTED] = {"good", "accepted", "nothing new found"},
                   [IRV_DECISION_REJECTED] = {"bad", "rejected", "new findings"},
                   [IRV_DECISION_UNDECIDED] = {"open", "undecided", "undecided"}};
  const irv_summary *summary = &c->store->summary;
  irv_buffer_puts(out, "<h1>irvet ");
  irv_escape_markup(out, summary->command);
  irv_buffer_printf(out, ": <span class=\"tag %s\">%s</span></h1>\n", decisions[c->decision].style,
                    summary->policy.needs_all_judged ? decisions[c->decision].of_gate
                                                     : decisions[c->decision].of_other);
  add_subject(out, summary);
  char *totals = irv_totals_text(summary);
  irv_html_element(out, "p", totals);
  free(totals);
  if (c->gaps.count) irv_buffer_puts(out, "\n<ul>");
  for (size_t i = 0; i < c->gaps.count; i++) irv_html_element(out, "li", c->gaps.items[i]);
  irv_buffer_puts(out, c->gaps.count ? "</ul>\n" : "\n");
}

static void add_notes(irv_buffer *out, const irv_counters *counters) {
  if (!counters->notes.count && !counters->unfinished_shards.count) return;
  irv_buffer_puts(out, "<h2>Notes</h2>\n<ul>");
  for (size_t i = 0; i < counters->unfinished_shards.count; i++)
    irv_html_element(out, "li", counters->unfinished_shards.items[i].name);
  for (size_t i = 0; i < counters->notes.count; i++)
    irv_html_element(out, "li", counters->notes.items[i]);
  irv_buffer_puts(out, "</ul>\n");
}

void irv_report_html(const irv_conclusion *conclusion, irv_buffer *out) {
  const irv_summary *summary = &conclusion->store->summary;
  irv_buffer_puts(out, page_head);
  add_heading(out, conclusion);
  irv_html_findings_table(conclusion, out);
  add_notes(out, &summary->counters);
  irv_html_file_verdicts(conclusion, out);
  irv_html_cases(conclusion, out);
  irv_html_statistics(summary, out);
  irv_buffer_puts(out, "</body></html>\n");
}
