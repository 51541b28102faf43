davit_sources += files(
  'arrow_column.cpp',
  'arrow_export.cpp',
  'arrow_import.cpp',
  'arrow_types.cpp',
  'cuda_array.cpp',
  'dlpack_batch.cpp',
  'dlpack_export.cpp',
  'dlpack_import.cpp',
  'json_reader.cpp',
  'loan.cpp',
  'origin.cpp',
)
