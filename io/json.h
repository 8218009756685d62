// JSON values that jansson's own constructors would refuse. None of these returns NULL for its input's sake.
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/case.h"

// The `schema` of every JSON document that the program prints.
enum { JSON_SCHEMA = 1 };

// Null where `value` is not finite.
json_t *json_real_or_null(double value);
void json_set_real(json_t *object, const char *key, double value);

// Null for NULL. In text that is not UTF-8, such as some paths, bytes outside ASCII become '?'.
json_t *json_text(const char *text);

// Sixteen hexadecimal digits.
json_t *json_hash(uint64_t hash);

// The `variant` object of a summary.
json_t *json_variant(const Variant *variant, Collision collision);
