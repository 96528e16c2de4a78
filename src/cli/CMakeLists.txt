add_executable(anysize console.c devices.c ledger.c main.c options.c session.c spec.c spec_simulate.c values.c)
target_link_libraries(anysize PRIVATE anysize_spec)
