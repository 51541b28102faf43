structure_files = ['__init__.py']
python.install_sources(structure_files, subdir: 'davit/structures')
foreach name : structure_files
  davit_python += fs.copyfile(name)
endforeach
