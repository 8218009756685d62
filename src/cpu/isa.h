// Which vector instructions this processor has.
#pragma once

#include "base/variant.h"

bool isa_available(Isa isa);
Isa isa_widest(void);
