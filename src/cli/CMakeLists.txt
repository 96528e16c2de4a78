add_executable(anysize console.c devices.c ledger.c main.c options.c session.c values.c)
target_sources(anysize PRIVATE spec.c spec_options.c spec_simulate.c)
target_link_libraries(anysize PRIVATE anysize_spec)
