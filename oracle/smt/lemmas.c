#include "oracle/smt/abstraction.h"

void irv_site_lemmas(const irv_hard_site *site, irv_term_list *lemmas) {
  (void)site;
  (void)lemmas;
}
void irv_site_pair_lemmas(const irv_hard_site *a, const irv_hard_site *b, irv_term_list *lemmas) {
  (void)a;
  (void)b;
  (void)lemmas;
}
