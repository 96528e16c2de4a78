target_sources(fft_objects PRIVATE builtins.c plan.c prelude.c recipe.c run.c tables.c tile_cost.c tile_padding.c
                                   tile_room.c tile_search.c)

set(kernel_files arguments.h chirp.h chirp_steps.h ends.h levels.h one_frame_steps.h pass.h stages.h
                 strided_steps.h tile.h wide_stage.h)
list(TRANSFORM kernel_files PREPEND fft/gpu/kernel/)
asz_embed(fft_objects asz_fft_headers fft/math/butterflies.h fft/math/roots.h ${kernel_files})
