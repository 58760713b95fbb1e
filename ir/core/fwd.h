// The names of the library's objects. Their fields are public to read; only the library's
// functions write them. Objects of different contexts never mix.
#pragma once

#include "ir/core/release.h"
#include "ir/support/compiler.h"

typedef struct irv_context irv_context;
typedef struct irv_symbol irv_symbol;
typedef struct irv_type irv_type;
typedef struct irv_value irv_value;
typedef struct irv_use irv_use;
typedef struct irv_operation irv_operation;
typedef struct irv_inst irv_inst;
typedef struct irv_block irv_block;
typedef struct irv_argument irv_argument;
typedef struct irv_function irv_function;
typedef struct irv_global irv_global;
typedef struct irv_comdat irv_comdat;
typedef struct irv_module irv_module;
typedef struct irv_layout irv_layout;
typedef struct irv_attr_set irv_attr_set;
typedef struct irv_attr_list irv_attr_list;
typedef struct irv_md irv_md;
typedef struct irv_md_node irv_md_node;
typedef struct irv_named_md irv_named_md;
typedef struct irv_attachment irv_attachment;
typedef struct irv_record irv_record;
