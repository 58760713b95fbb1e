// Writing a DAG for people: one node as a line of text, or all as a graph for Graphviz.
#pragma once

#include "ir/dag/dag.h"
#include "ir/support/buffer.h"

// Appends a node, with no newline, as "t7: i32, ch = load sext i8 align 1 (t1, t4, t5)".
void irv_dag_print_node(irv_buffer *out, const irv_dag_node *node);

// Appends a `digraph` labelled `title`. Edges run from results to their users; chains are dashed.
void irv_dag_print_graphviz(irv_buffer *out, const irv_dag *dag, const char *title);
