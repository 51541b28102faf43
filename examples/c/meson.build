quick_start_c = executable('quick-start', 'quick_start.c', dependencies: davit_dep)
option_pricer_c = executable(
  'option-pricer',
  'option_pricer.c',
  dependencies: [davit_dep, cc.find_library('m', required: false)],
)
formulas_c = executable('formulas', 'formulas.c', dependencies: davit_dep)
asian_option_c = executable(
  'asian-option',
  'asian_option.c',
  dependencies: [davit_dep, cc.find_library('m', required: false)],
)
data_pipeline_c = executable('data-pipeline', 'data_pipeline.c', dependencies: davit_dep)
