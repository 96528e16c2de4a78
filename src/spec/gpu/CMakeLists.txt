target_sources(spec_objects PRIVATE driver.c reducer.c sums.c window.c)
asz_embed(spec_objects asz_spec_headers spec/math/detect.h spec/math/unpack.h spec/gpu/kernel/arguments.h
          spec/gpu/kernel/samples.h spec/gpu/kernel/filter.h spec/gpu/kernel/steps.h spec/gpu/kernel/sums.h)
