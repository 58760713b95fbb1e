#include "driver/campaign/advice.h"

enum { MOST_NOTES = 10 };

void irv_advice_add(irv_advice *advice, const irv_task *task, const irv_task_report *report) {
  if (!report->missed_forms.count) return;
  size_t place = 0;
  while (place < advice->count && strcmp(advice->items[place].file, task->sample.path) != 0)
    place++;
  if (place == advice->count) IRV_PUSH(*advice, (irv_advice_entry){irv_strdup(task->sample.path)});
  for (size_t i = 0; i + 1 < report->missed_forms.count; i += 2) {
    const char *form = report->missed_forms.items[i + 1];
    irv_named_text *entry = irv_schema_entry(&irv_named_texts_schema, &advice->items[place].forms,
                                             report->missed_forms.items[i]);
    if (!entry->text || !strstr(entry->text, form))
      irv_finding_set(&entry->text,
                      entry->text ? irv_format("%s; %s", entry->text, form) : irv_strdup(form));
  }
}

void irv_advice_give(irv_advice *advice, irv_counters *counters) {
  size_t given = 0;
  for (irv_advice_entry *entry = advice->items; advice->count--; entry++) {
    for (size_t i = 0; i < counters->files.count && given < MOST_NOTES; i++) {
      const irv_file_verdict *changed = &counters->files.items[i];
      irv_named_text *forms =
          changed->function && !strcmp(changed->file, entry->file)
              ? irv_schema_find(&irv_named_texts_schema, &entry->forms, changed->function)
              : NULL;
      if (!forms || !forms->text) continue;
      IRV_PUSH(counters->notes,
               irv_format("the pass changes @%s of %s, but not these forms of it: %s", forms->name,
                          entry->file, forms->text));
      irv_finding_set(&forms->text, NULL);
      given++;
    }
    irv_schema_free(&irv_named_texts_schema, &entry->forms);
    free(entry->file);
  }
  IRV_VEC_FREE(*advice);
}
