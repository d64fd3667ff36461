#pragma once

// Under `ulimit -v`, makes threads reserve less than they would, and says so if memory runs out.
void address_space_respect_limit(void);
