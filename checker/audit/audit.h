// The invariants that no text shows: the library's own links and tables.
#pragma once

#include "checker/checker.h"

// Each checks the links of its subject, and returns whether rules may safely follow them.
bool irv_audit_module_lists(irv_checker *c);
bool irv_audit_global(irv_checker *c, const irv_global *global);

// Checks that each operand is in the use list of what it holds.
bool irv_audit_operands(irv_checker *c, const irv_value *user);

// Checks the first entry of a use list. Each later one is checked with the operand before it, which
// spares a walk that would wait for memory at every link.
bool irv_audit_uses(irv_checker *c, const irv_value *value);

// Likewise for the references to metadata.
bool irv_audit_md_uses(irv_checker *c, const irv_md *md);

// Checks that a tracked reference is in the use list of its metadata.
bool irv_audit_md_use(irv_checker *c, const irv_md_use *use, const irv_md_node *owner);

// Checks the uniquing tables, handles and attachments of a whole context.
void irv_audit_context(irv_checker *c, const irv_context *context);
