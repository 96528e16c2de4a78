#include "spec/driver.h"

const asz_spec_driver asz_spec_gpu_driver = {0};
