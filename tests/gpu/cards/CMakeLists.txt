asz_add_test_program(card_fit test_fit.c ../kept.c)
add_test(NAME cards_sample COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/matrix.py ${PROJECT_BINARY_DIR} --sample)
