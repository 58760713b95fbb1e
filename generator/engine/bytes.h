// Code on the byte type. No value of that type comes into scope, since little else can use one.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_from_bytes; // a number that is cast from bytes
irv_gen_action irv_gen_copy_bytes;
