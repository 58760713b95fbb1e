#include "oracle/testing/match.h"

#include "oracle/interp/alias_facts.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/outside.h"
#include "oracle/interp/promises.h"
#include "oracle/model/linkage.h"

#include <string.h>

enum { SOURCE, TARGET };
enum { MAX_WHOLE_OBJECT = 1 << 14, MAX_REACHED = 1024 };

void irv_matcher_start(irv_matcher *matcher, irv_side source, irv_side target) {
  matcher->sides[SOURCE] = source;
  matcher->sides[TARGET] = target;
  matcher->claims = NULL;
  matcher->match = IRV_MATCH_EXACT;
  matcher->mismatch = IRV_MISMATCH_NONE;
  matcher->what = NULL;
  matcher->excess = (irv_excess){0};
  matcher->where = (irv_pairing){0};
  matcher->reached.count = matcher->compared = 0;
}

static void found(irv_matcher *matcher, irv_match match, irv_mismatch mismatch) {
  static const char *const phrases[] = {
      NULL,
      "another value",
      "another pointer",
      "poison",
      "undef",
      "a value that may differ",
      "a dead object",
      "an object that is freed with another size, alignment or deallocator",
      "a value that is extended otherwise",
      "a smaller or less aligned object",
      "an object from another family of allocators",
      "an allocation of another size or alignment"};
  if (match <= matcher->match) return;
  matcher->match = match;
  matcher->mismatch = mismatch;
  matcher->on_undef = false;
  matcher->what = phrases[mismatch];
  matcher->excess = (irv_excess){0};
  matcher->where = (irv_pairing){0};
}

void irv_match_fails(irv_matcher *matcher, irv_mismatch mismatch) {
  found(matcher, IRV_MATCH_NONE, mismatch);
}

static irv_object_state state_of(const irv_side *side, const irv_object *object) {
  if (object->id <= side->memory.count) return side->memory.states[object->id - 1];
  // It was first named later, so it was then as it started.
  return (irv_object_state){0};
}

static void match_bits(irv_matcher *matcher, const irv_word *s, const irv_word *t) {
  if (s->state & IRV_POISON) return;
  const irv_match failure = s->state & IRV_MAYBE_POISON ? IRV_MATCH_OPEN : IRV_MATCH_NONE;
  if (t->state & IRV_POISON) {
    if (failure <= matcher->match) return;
    found(matcher, failure, IRV_MISMATCH_POISON);
    matcher->excess = (irv_excess){true, s->state == IRV_UNDEF, t->origin};
    return;
  }
  const bool approximate =
      t->state & IRV_UNKNOWN_BITS && matcher->sides[TARGET].machine->run.inexact;
  const irv_match before = matcher->match;
  const uint64_t differing = s->bits ^ t->bits;
  const uint64_t possible = t->state == IRV_UNDEF ? differing | t->unknown : differing;
  if (irv_varies(t) && t->unknown && !approximate && !(s->state & IRV_UNDEF))
    found(matcher, failure, IRV_MISMATCH_UNDEF);
  else if (possible & ~s->unknown & ~(approximate ? t->unknown : 0))
    found(matcher, failure, IRV_MISMATCH_VALUE);
  else if (s->state & IRV_UNKNOWN_BITS ? differing : differing & ~s->unknown)
    found(matcher, IRV_MATCH_OPEN, IRV_MISMATCH_VALUE);
  else if (t->state & IRV_UNKNOWN_BITS || (s->state & IRV_UNKNOWN_BITS && t->state))
    found(matcher, IRV_MATCH_LIKELY, IRV_MISMATCH_UNCERTAIN);
  if (matcher->match != before) matcher->on_undef = (s->state | t->state) & IRV_UNDEF;
}

void irv_match_reach(irv_matcher *matcher, irv_pairing pairing) {
  for (size_t i = 0; i < matcher->reached.count; i++) {
    const irv_pairing *old = &matcher->reached.items[i];
    if (old->objects[SOURCE] == pairing.objects[SOURCE] &&
        old->objects[TARGET] == pairing.objects[TARGET] && old->shift == pairing.shift)
      return;
  }
  if (matcher->reached.count < MAX_REACHED) IRV_PUSH(matcher->reached, pairing);
}

// Says whether another object with the same contents could stand for this one.
static bool is_replaceable(const irv_object *object) {
  const irv_global *global = irv_as_global(object->maker);
  return !object->shared || (irv_is_constant_object(object) &&
                             (global->props.unnamed_addr || irv_global_is_local(global)));
}

static bool is_allocation(const irv_object *object) {
  return !object->shared && (object->kind == IRV_OBJECT_STACK || object->kind == IRV_OBJECT_HEAP);
}

// Says whether the outside can do less with the target's object than with the source's.
static bool is_cut_down(const irv_matcher *matcher, irv_pairing pairing, unsigned reach) {
  const irv_object *ours = pairing.objects[SOURCE], *theirs = pairing.objects[TARGET];
  // Two calls of one run may be given different objects.
  if (matcher->sides[SOURCE].machine == matcher->sides[TARGET].machine || ours->open ||
      theirs->open)
    return false;
  if (irv_is_constant_object(ours) && irv_is_constant_object(theirs))
    return theirs->size < ours->size;
  if (!is_allocation(ours) || !is_allocation(theirs)) return false;
  return theirs->size < ours->size ||
         (theirs->kind == IRV_OBJECT_HEAP && theirs->asked_align < ours->asked_align) ||
         (reach & IRV_REACH_KEEPS && ours->kind == IRV_OBJECT_STACK && theirs->align < ours->align);
}

// Says whether the target's allocation already stands for another of the source's, in the same
// place.
static bool is_taken(const irv_matcher *matcher, irv_pairing pairing) {
  for (size_t i = 0; is_allocation(pairing.objects[SOURCE]) && i < matcher->reached.count; i++) {
    const irv_pairing *old = &matcher->reached.items[i];
    if (old->objects[TARGET] == pairing.objects[TARGET] && old->shift == pairing.shift &&
        old->objects[SOURCE] != pairing.objects[SOURCE] && pairing.objects[SOURCE]->size &&
        old->objects[SOURCE]->size && is_allocation(old->objects[SOURCE]))
      return true;
  }
  return false;
}

static void match_own_pointer(irv_matcher *matcher, irv_pairing pairing, const irv_word *s,
                              const irv_word *t, unsigned reach) {
  const irv_object *ours = pairing.objects[SOURCE], *theirs = pairing.objects[TARGET];
  found(matcher, IRV_MATCH_LIKELY, IRV_MISMATCH_POINTER);
  if (state_of(&matcher->sides[SOURCE], ours).dead) return;
  if (!theirs) {
    if (!t->block)
      found(matcher, irv_object_holds(ours, s, 0) ? IRV_MATCH_NONE : IRV_MATCH_OPEN,
            IRV_MISMATCH_POINTER);
    return;
  }
  const irv_function *functions[] = {irv_as_function(ours->maker), irv_as_function(theirs->maker)};
  if (functions[SOURCE] &&
      !(functions[TARGET] &&
        irv_may_stand_for(&matcher->substitutes, functions[SOURCE], functions[TARGET])))
    found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_POINTER);
  pairing.shift = (t->bits - theirs->address) - (s->bits - ours->address);
  if (reach && !pairing.shift && !s->state && is_cut_down(matcher, pairing, reach))
    found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_SMALLER);
  // Whoever gets an object frees it by the family that made the source's.
  if (reach && !s->state && ours->made_by && theirs->made_by && ours->made_by != theirs->made_by &&
      matcher->sides[SOURCE].machine != matcher->sides[TARGET].machine)
    found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_FAMILY);
  // All families but malloc's are then told its size and alignment again.
  if (reach & IRV_REACH_KEEPS && !s->state && ours->made_by && theirs->made_by &&
      ours->made_by != irv_allocator_family("malloc") &&
      (ours->size != theirs->size || ours->asked_align != theirs->asked_align) &&
      matcher->sides[SOURCE].machine != matcher->sides[TARGET].machine)
    found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_LAYOUT);
  // A variable cannot be freed at all, and the next call would hand it out again.
  if (reach & IRV_REACH_KEEPS && !s->state && ours->kind == IRV_OBJECT_HEAP && !ours->dead &&
      theirs->kind == IRV_OBJECT_GLOBAL)
    found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_POINTER);
  if (reach & IRV_REACH_KEEPS && !s->state && is_taken(matcher, pairing))
    found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_POINTER);
  const bool merged = irv_is_constant_object(ours) && irv_is_constant_object(theirs);
  if ((reach & IRV_REACH_KEEPS && !is_replaceable(theirs) && !merged) ||
      (pairing.shift && ours->size == theirs->size && !theirs->shared && !merged))
    found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_POINTER);
  else if (reach & IRV_REACH_READS)
    irv_match_reach(matcher, pairing);
}

// What other modules can name is compared apart.
static bool is_less_aligned(const irv_global *theirs, const irv_global *ours) {
  return ours && theirs && ours != theirs && ours->value.kind == IRV_VALUE_VARIABLE &&
         irv_global_is_local(ours) && irv_assured_align(theirs) < irv_assured_align(ours);
}

static void match_pointers(irv_matcher *matcher, const irv_word *s, const irv_word *t,
                           unsigned reach) {
  if ((s->state | t->state) & IRV_POISON) {
    match_bits(matcher, s, t);
    return;
  }
  // The source could have pointed elsewhere, so what it happens to point to proves nothing.
  if (s->state) reach &= ~(unsigned)IRV_REACH_READS;
  irv_machine *source = matcher->sides[SOURCE].machine;
  irv_object *ours = irv_base_at(source, s->block);
  irv_object *theirs = irv_base_at(matcher->sides[TARGET].machine, t->block);
  const irv_pairing pairing = {{ours, theirs}, 0};
  const bool same = ours && theirs && ours->shared && ours->block == theirs->block;
  if (ours && !same && is_replaceable(ours)) {
    if (irv_varies(t) && !(s->state & IRV_UNDEF)) match_bits(matcher, s, t);
    const irv_match before = matcher->match;
    match_own_pointer(matcher, pairing, s, t, reach);
    if (s->state || t->state)
      matcher->match = IRV_MAX(before, IRV_MIN(matcher->match, IRV_MATCH_OPEN));
    return;
  }
  match_bits(matcher, s, t);
  // A pointer from inttoptr may access whichever object holds its address. The target's cannot if
  // it has no object, or lies outside its own and inside another.
  if (s->block == IRV_ANY_BLOCK && t->block != IRV_ANY_BLOCK && !s->state && s->bits &&
      source->run.made_pointer && !(source->program->features & IRV_HAS_VALID_NULL) &&
      (!theirs || (theirs->shared && theirs->kind != IRV_OBJECT_GLOBAL &&
                   !irv_object_holds(theirs, t, 1) && irv_object_holding(source, s->bits, 1))))
    found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_POINTER);
  if (ours && theirs && !same)
    found(matcher, s->state ? IRV_MATCH_OPEN : IRV_MATCH_NONE, IRV_MISMATCH_POINTER);
  if (!same || !(reach & IRV_REACH_READS)) return;
  if (!s->state && is_less_aligned(irv_as_global(theirs->maker), irv_as_global(ours->maker)))
    found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_SMALLER);
  // What a noalias argument holds, a callee may read only through that argument.
  const irv_object_state state = state_of(&matcher->sides[SOURCE], ours);
  if (!state.hidden || (!state.overlaid && irv_is_noalias_pointer(source, s->block)))
    irv_match_reach(matcher, pairing);
}

void irv_match_values(irv_matcher *matcher, const irv_type *type, const irv_word *source,
                      const irv_word *target, unsigned reach) {
  for (uint32_t at = 0, count = irv_words_of(type); at < count; at++) {
    const irv_type *scalar = irv_scalar_at(type, at);
    const irv_float_format *format = irv_float_format_of(scalar);
    if (irv_type_is_pointer(scalar))
      match_pointers(matcher, source + at, target + at, reach);
    else
      match_bits(matcher, source + at, target + at);
    if (format && (source[at].state & (IRV_IS_NAN | IRV_MAYBE_POISON)) == IRV_IS_NAN &&
        !target[at].state && !irv_float_is_nan(format, target[at].bits))
      found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_VALUE);
  }
}

static irv_word word_of(irv_byte byte, uint8_t ignored) {
  const uint64_t kept = ~(uint64_t)ignored;
  irv_word word = {byte.bits & kept, byte.unknown & kept, {0}, byte.state & (uint8_t)~IRV_WRITTEN};
  if (!word.unknown && !(word.state & IRV_MAYBE_POISON)) word.state = 0;
  if (word.state & IRV_POISON) word.origin = byte.block;
  return word;
}

// Reads the pointer that starts at `bytes`. Returns how many of the `size` bytes are its own.
static size_t pointer_at(const irv_side *side, const irv_byte *bytes, size_t size, irv_word *out) {
  *out = (irv_word){.block = bytes->block};
  size_t count = 0;
  while (count < size && bytes[count].piece == count + 1 && bytes[count].block == bytes->block)
    count++;
  for (size_t i = 0; i < count; i++) {
    const size_t shift = 8 * (side->machine->program->layout->big_endian ? count - 1 - i : i);
    out->bits |= (uint64_t)bytes[i].bits << shift;
    out->unknown |= (uint64_t)bytes[i].unknown << shift;
    out->state |= bytes[i].state & (uint8_t)~IRV_WRITTEN;
  }
  return 8 * count >= side->machine->program->address_bits ? count : 0;
}

static void match_byte(irv_matcher *matcher, irv_byte s, irv_byte t) {
  const irv_object *ours = s.piece ? irv_base_at(matcher->sides[SOURCE].machine, s.block) : NULL;
  if (ours && is_replaceable(ours) && !(t.state & IRV_POISON) &&
      (t.state & ~IRV_WRITTEN) != IRV_UNDEF) {
    // Part of an address that is each side's own choice.
    found(matcher, IRV_MATCH_LIKELY, IRV_MISMATCH_POINTER);
    return;
  }
  const uint8_t poison = s.state & IRV_POISON ? s.unknown : 0;
  const irv_word source = word_of(s, poison), target = word_of(t, poison);
  match_bits(matcher, &source, &target);
}

static bool allows_anything(irv_matcher *matcher, irv_byte s, irv_byte t) {
  if (s.unknown != 0xFF || s.state & IRV_UNKNOWN_BITS) return false;
  if (s.state & IRV_POISON || !(t.state & (IRV_POISON | IRV_UNREAD))) return true;
  // LLVM drops a store of undef, though what it would have covered may be poison. Who asks to leave
  // undef out does not want to hear of that.
  irv_machine *source = matcher->sides[SOURCE].machine;
  const bool excused =
      source->setting.no_undef && (t.state & IRV_UNREAD || !(t.state & IRV_WRITTEN));
  source->run.lenient |= excused;
  return excused;
}

// Compares the byte at the front, or the whole pointer there. Returns how many bytes that was.
static size_t match_front(irv_matcher *matcher, irv_byte *s, irv_byte *t, size_t size,
                          bool follow) {
  if (s->state & t->state & IRV_UNREAD && s->block == t->block && s->bits == t->bits) return 1;
  if (allows_anything(matcher, *s, *t)) return 1;
  if (s->state & IRV_UNREAD) irv_reveal(matcher->sides[SOURCE].machine, s, 1, NULL);
  if (t->state & IRV_UNREAD) irv_reveal(matcher->sides[TARGET].machine, t, 1, NULL);
  if (s->piece == 1) {
    irv_word ours, theirs;
    const size_t count = pointer_at(&matcher->sides[SOURCE], s, size, &ours);
    bool is_null = true;
    for (size_t i = 0; i < count; i++)
      is_null &= !t[i].bits && !t[i].piece && !(t[i].state & ~IRV_WRITTEN);
    const bool is_pointer = count && pointer_at(&matcher->sides[TARGET], t, size, &theirs) == count;
    if (is_pointer || (count && is_null)) {
      match_pointers(matcher, &ours, &theirs, follow ? IRV_REACH_READS : 0);
      return count;
    }
  }
  match_byte(matcher, *s, *t);
  return 1;
}

void irv_match_bytes(irv_matcher *matcher, irv_byte *source, irv_byte *target, size_t size,
                     bool follow) {
  for (size_t i = 0; i < size;) i += match_front(matcher, source + i, target + i, size - i, follow);
}

void irv_side_bytes(const irv_side *side, const irv_object *object, uint64_t offset, size_t size,
                    irv_byte *out) {
  const irv_pages pages = state_of(side, object).pages;
  while (size) {
    const uint64_t index = offset / IRV_PAGE_SIZE, start = offset % IRV_PAGE_SIZE;
    const size_t count = IRV_MIN(size, IRV_PAGE_SIZE - start);
    const irv_page *page = irv_find_page(pages, index);
    irv_byte first[IRV_PAGE_SIZE];
    if (!page) irv_first_bytes(side->machine, object, index, first);
    memcpy(out, (page ? page->bytes : first) + start, count * sizeof *out);
    out += count;
    offset += count;
    size -= count;
  }
}

// Says whether two bytes are one number, or one byte of the input that nobody has looked at.
static bool is_plainly_same(irv_byte s, irv_byte t) {
  const uint8_t states = (s.state | t.state) & (uint8_t)~IRV_WRITTEN;
  if (s.bits != t.bits || s.piece || t.piece) return false;
  return !states || (s.state & t.state & IRV_UNREAD && s.block == t.block);
}

// Compares one of the source's pages. A pointer may run on into the next.
static void match_page(irv_matcher *matcher, irv_pairing pairing, uint64_t index, bool follow) {
  const irv_object *ours = pairing.objects[SOURCE], *theirs = pairing.objects[TARGET];
  uint64_t from = index * IRV_PAGE_SIZE;
  const uint64_t page_end = from + IRV_PAGE_SIZE;
  if ((int64_t)(from + pairing.shift) < 0) from = -pairing.shift;
  if (from >= IRV_MIN(ours->size, page_end) || from + pairing.shift >= theirs->size) return;
  const size_t size =
      IRV_MIN(IRV_MIN(ours->size, page_end + 7) - from, theirs->size - (from + pairing.shift));
  irv_byte s[IRV_PAGE_SIZE + 7], t[IRV_PAGE_SIZE + 7];
  irv_side_bytes(&matcher->sides[SOURCE], ours, from, size, s);
  irv_side_bytes(&matcher->sides[TARGET], theirs, from + pairing.shift, size, t);
  const bool same = ours->shared && ours->block == theirs->block;
  for (size_t i = 0; i < size && from + i < page_end && matcher->match != IRV_MATCH_NONE;) {
    const irv_match before = matcher->match;
    const size_t at = i;
    if ((same && !((s[i].state | t[i].state) & IRV_WRITTEN)) || is_plainly_same(s[i], t[i]) ||
        irv_claims_forbid_read(matcher->sides[SOURCE].machine, matcher->claims,
                               ours->address + from + i))
      i++;
    else
      i += match_front(matcher, s + i, t + i, size - i, follow);
    if (matcher->match == before) continue;
    matcher->where = pairing;
    matcher->offset = from + at;
  }
}

void irv_match_lives(irv_matcher *matcher, irv_pairing pairing) {
  if (state_of(&matcher->sides[SOURCE], pairing.objects[SOURCE]).dead ||
      !state_of(&matcher->sides[TARGET], pairing.objects[TARGET]).dead ||
      matcher->match == IRV_MATCH_NONE)
    return;
  found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_DEAD);
  matcher->where = pairing;
  matcher->offset = UINT64_MAX;
}

static void match_object(irv_matcher *matcher, irv_pairing pairing, bool follow) {
  const irv_object *ours = pairing.objects[SOURCE], *theirs = pairing.objects[TARGET];
  const irv_object_state s = state_of(&matcher->sides[SOURCE], ours);
  const irv_object_state t = state_of(&matcher->sides[TARGET], theirs);
  const bool is_freed_otherwise = s.dead && t.dead && ours->freed_with && theirs->freed_with &&
                                  ours->freed_with != theirs->freed_with;
  const bool changes_family =
      s.dead && t.dead && ours->freed_by && theirs->freed_by && ours->freed_by != theirs->freed_by;
  if (is_freed_otherwise || changes_family) found(matcher, IRV_MATCH_NONE, IRV_MISMATCH_FREED);
  irv_match_lives(matcher, pairing);
  if (s.dead || t.dead) return;
  const bool same = ours->block && ours->block == theirs->block && ours->open == theirs->open;
  if (!same && ours->size <= MAX_WHOLE_OBJECT) {
    for (uint64_t index = 0; index * IRV_PAGE_SIZE < ours->size; index++)
      match_page(matcher, pairing, index, follow);
    return;
  }
  for (size_t i = 0; i < s.pages.count; i++)
    if (s.pages.items[i]->written) match_page(matcher, pairing, s.pages.items[i]->index, follow);
  for (size_t i = 0; !pairing.shift && i < t.pages.count; i++) {
    const irv_page *page = t.pages.items[i], *counterpart = irv_find_page(s.pages, page->index);
    if (page->written && !(counterpart && counterpart->written))
      match_page(matcher, pairing, page->index, follow);
  }
}

static bool is_changed(const irv_side *side, irv_block_id block) {
  const irv_machine *machine = side->machine;
  const irv_object *object =
      block <= machine->imports.count ? machine->imports.items[block - 1] : NULL;
  if (!object || !object->shared) return false;
  const irv_object_state state = state_of(side, object);
  for (size_t i = 0; i < state.pages.count; i++)
    if (state.pages.items[i]->written) return true;
  return state.dead && !machine->input->blocks.items[block - 1].dead;
}

void irv_match_reach_shared(irv_matcher *matcher, bool at_end) {
  irv_machine *source = matcher->sides[SOURCE].machine, *target = matcher->sides[TARGET].machine;
  for (irv_block_id block = 1; block <= IRV_MAX(source->imports.count, target->imports.count);
       block++) {
    if (!is_changed(&matcher->sides[SOURCE], block) && !is_changed(&matcher->sides[TARGET], block))
      continue;
    irv_object *ours = irv_object_of_block(source, block),
               *theirs = irv_object_of_block(target, block);
    if (ours && theirs && ours->shared &&
        (at_end || (ours->open && !state_of(&matcher->sides[SOURCE], ours).hidden)))
      irv_match_reach(matcher, (irv_pairing){{ours, theirs}, 0});
  }
}

void irv_match_memory(irv_matcher *matcher, bool follow) {
  while (matcher->compared < matcher->reached.count && matcher->match != IRV_MATCH_NONE)
    match_object(matcher, matcher->reached.items[matcher->compared++], follow);
}
