" Prints the buffer with each character replaced by its class; test_editors.c has the legend.
let s:classes = {'hycudaComment': '/', 'hycudaKeyword': 'k', 'hycudaLoop': 'k', 'hycudaLabel': 'l',
      \ 'hycudaMode': 'm', 'hycudaRole': 'm', 'hycudaFile': 's', 'hycudaNumber': 'n'}

function s:Class(line, column)
  let groups = map(synstack(a:line, a:column), 'synIDattr(v:val, "name")')
  let last = get(groups, -1, '')
  if index(groups, 'hycudaCode') < 0 || last ==# 'hycudaBrace'
    return get(s:classes, last, '.')
  endif
  return last =~# '^c\(Conditional\|Repeat\|Statement\|Label\)$' ? 'F' : 'c'
endfunction

let s:lines = []
for s:line in range(1, line('$'))
  call add(s:lines, join(map(split(getline(s:line), '\zs'),
        \ {k, char -> char ==# ' ' ? ' ' : s:Class(s:line, byteidx(getline(s:line), k) + 1)}), ''))
endfor
call writefile(s:lines, '/dev/stdout', 'a')
