// Metadata attached to instructions and globals. An instruction's location is its attachment of
// kind IRV_KIND_DBG. Each `owner` below is an instruction or a global.
#pragma once

#include "ir/core/md_kind.h"
#include "ir/core/metadata.h"

struct irv_attachment {
  irv_md_use use; // always a node
  irv_attachment *next;
  irv_md_kind kind;
};

// Returns the first attachment, or NULL for none or for any other value. The list is sorted by
// kind.
const irv_attachment *irv_attachments(const irv_value *owner);

// Returns an attachment's node.
static inline irv_md_node *irv_attachment_node(const irv_attachment *attachment) {
  return irv_as_node(attachment->use.md);
}

// Says whether there is any attachment, a location included.
static inline bool irv_has_metadata(const irv_value *owner) { return irv_attachments(owner); }

// Returns the first attachment of `kind`, or NULL.
irv_md_node *irv_attachment_get(const irv_value *owner, irv_md_kind kind);

// Makes `node` the only attachment of `kind`. NULL removes the kind.
void irv_attachment_set(irv_value *owner, irv_md_kind kind, irv_md_node *node);

// Adds an attachment after any others of its kind. Only a global may have several of a kind.
void irv_attachment_add(irv_value *owner, irv_md_kind kind, irv_md_node *node);

// Removes the attachments of `kind`. Returns whether there was one.
bool irv_attachment_remove(irv_value *owner, irv_md_kind kind);

// Removes every attachment.
void irv_attachments_clear(irv_value *owner);

// Gives `to` each attachment of `from`, replacing its own of those kinds.
void irv_attachments_copy(irv_value *to, const irv_value *from);
