davit_sources += files('indices.cpp', 'move.cpp', 'sparse.cpp')
