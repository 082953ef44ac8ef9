// Copies a tree into an array, straight from tree-sitter's subtrees. See flat.rs.

#include <stdlib.h>

#include "language.h"
#include "subtree.h"
#include "tree.h"

typedef struct {
  uint16_t kind, field;
  uint32_t start, end, parent, after;
} Entry;

// A subtree whose children are being copied. The children of a hidden one count as its parent's.
typedef struct {
  const Subtree *next, *end;
  const TSSymbol *aliases;
  const TSFieldMapEntry *fields, *fields_end;
  // Extras, such as comments, have no place in a production.
  uint32_t place;
  // Where the blanks before the next child start.
  uint32_t offset;
  uint32_t entry;
  TSFieldId inherited_field;
  bool is_visible;
} Frame;

typedef void (*OnError)(void *context, uint32_t start);

static TSFieldId field_at(const Frame *frame, uint32_t place) {
  for (const TSFieldMapEntry *it = frame->fields; it != frame->fields_end; it++) {
    if (!it->inherited && it->child_index == place) return it->field_id;
  }
  return frame->inherited_field;
}

// Returns how many entries it wrote, or 0 if the tree is too deep.
uint32_t aracne_flatten(TSNode root, const bool *is_punctuation, uint32_t max_depth, Entry *entries,
                        uint32_t capacity, OnError on_error, void *context) {
  const TSLanguage *language = root.tree->language;
  size_t room = 256, height = 0;
  Frame *stack = malloc(room * sizeof(Frame));
  Frame frame = {.next = &root.tree->root, .end = &root.tree->root + 1};
  uint32_t count = 0, depth = 0;
  for (;;) {
    if (!stack) abort();
    if (frame.next == frame.end) {
      if (height == 0) break;
      if (frame.is_visible) {
        entries[frame.entry].after = count;
        depth--;
      }
      frame = stack[--height];
      continue;
    }

    Subtree child = *frame.next++;
    uint32_t offset = frame.offset, start = offset + ts_subtree_padding(child).bytes;
    frame.offset = start + ts_subtree_size(child).bytes;
    TSSymbol alias = 0;
    TSFieldId field = 0;
    if (!ts_subtree_extra(child)) {
      if (frame.aliases) alias = frame.aliases[frame.place];
      field = field_at(&frame, frame.place++);
    }

    bool is_visible = alias || count == 0 || ts_subtree_visible(child);
    if (is_visible) {
      TSSymbol symbol = alias ? alias : ts_subtree_symbol(child);
      bool is_error = symbol == ts_builtin_sym_error;
      TSSymbol kind = is_error ? symbol : language->public_symbol_map[symbol];
      bool is_sign = !is_error && is_punctuation[kind];
      if (count == capacity) abort();
      entries[count] = (Entry){kind, is_sign ? 0 : field, start, frame.offset, frame.entry, count + 1};
      count++;
      if (is_error || ts_subtree_missing(child)) on_error(context, start);
      if (is_sign) continue;
    }
    if (ts_subtree_visible_child_count(child) == 0) continue;

    if (is_visible && ++depth > max_depth) {
      count = 0;
      break;
    }
    stack[height++] = frame;
    if (height == room) stack = realloc(stack, (room *= 2) * sizeof(Frame));
    frame.next = ts_subtree_children(child);
    frame.end = frame.next + child.ptr->child_count;
    frame.aliases = ts_language_alias_sequence(language, child.ptr->production_id);
    ts_language_field_map(language, child.ptr->production_id, &frame.fields, &frame.fields_end);
    frame.place = 0;
    frame.offset = offset;
    if (is_visible) frame.entry = count - 1;
    frame.inherited_field = is_visible ? 0 : field;
    frame.is_visible = is_visible;
  }
  free(stack);
  return count;
}
