quick_start_c = executable('quick-start', 'quick_start.c', dependencies: davit_dep)
