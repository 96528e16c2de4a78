target_sources(fft_objects PRIVATE builtins.c executor.c line_source.c lines.c plan.c prelude.c recipe.c run.c
                                   tables.c tile_blocks.c tile_cost.c tile_effort.c tile_padding.c
                                   tile_room.c tile_search.c tile_weights.c)

set(kernel_files arguments.h bins.h callers.h chirp.h chirp_steps.h entry.h exit.h filter_stage.h levels.h
                 line_steps.h one_frame_steps.h packing.h pass.h ports.h stages.h tile.h wide_stage.h)
list(TRANSFORM kernel_files PREPEND fft/gpu/kernel/)
asz_embed(fft_objects asz_fft_headers fft/dimension.h fft/math/butterflies.h fft/math/roots.h ${kernel_files})
