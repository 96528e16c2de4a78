asz_add_test(spec_spectra test_spectra.c)
