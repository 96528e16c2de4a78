target_sources(core_objects PRIVATE cache.c compile.c compiler.c context.c context_budgets.c context_device.c copy.c device.c driver.c health.c
                                    kernel.c memory.c nvidia.c stream.c survey.c)
target_sources(core_objects PRIVATE cufft.c cufft_library.c toolkit.c)
asz_embed(core_objects asz_dialect_headers dialect/basics.h dialect/checked.h dialect/kernel.h dialect/real.h dialect/streaming.h
          dialect/bytes.h dialect/report.h)
target_sources(core_objects PRIVATE save.c)
target_sources(core_objects PRIVATE compile_log.c own_kernel.c own_memory.c own_stream.c)
target_sources(core_objects PRIVATE allocator.c borrowed.c disposal.c ferry.c pointers.c)
