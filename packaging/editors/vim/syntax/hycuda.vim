" Vim's syntax for hycuda specs. Each %% opens a section, which holds the ones after it.
if exists('b:current_syntax')
  finish
endif

syntax include @hycudaC syntax/c.vim
syntax sync fromstart

syntax match hycudaComment '//.*' contains=@Spell
syntax region hycudaComment start='/\*' end='\*/' contains=@Spell
syntax match hycudaNumber '\<\d\w*'
syntax match hycudaKeyword '%\s*\a[[:alnum:]_-]*'
syntax match hycudaFile '"[^"]*"\|<[^<>]*>'
syntax region hycudaCode matchgroup=hycudaBrace start='{' end='}' contains=@hycudaC
syntax cluster hycudaAnywhere contains=hycudaComment,hycudaNumber

" Within brackets, and in the memory section, % is modulo.
syntax region hycudaArithmetic contained matchgroup=hycudaBrace start='(' end=')'
      \ contains=@hycudaAnywhere,hycudaArithmetic
syntax match hycudaLabel contained '\<\h\w*\ze\s*\%((\s*\a\+\s*)\s*\)\=::\@!'
syntax match hycudaRole contained '\%((\s*\)\@<=\a\+\ze\s*)\s*:'
syntax region hycudaModes contained matchgroup=hycudaBrace start='(' end=')'
      \ contains=@hycudaAnywhere,hycudaArithmetic,hycudaMode
syntax match hycudaMode contained '\%([(,]\s*\)\@<=\%(\a\+\|+\)'
syntax match hycudaLoop contained '\c%\s*for\>' nextgroup=hycudaArithmetic skipwhite skipempty

syntax region hycudaMemory matchgroup=hycudaKeyword start='%%' end='\%$'
      \ contains=@hycudaAnywhere,hycudaLabel,hycudaRole,hycudaRoutines
syntax region hycudaRoutines contained matchgroup=hycudaKeyword start='%%' end='\%$'
      \ contains=@hycudaAnywhere,hycudaLabel,hycudaModes,hycudaKeyword,hycudaLoop,hycudaCode,hycudaOrder
syntax region hycudaOrder contained matchgroup=hycudaKeyword start='%%' end='\%$'
      \ contains=@hycudaAnywhere,hycudaKeyword,hycudaArithmetic

highlight default link hycudaComment Comment
highlight default link hycudaNumber Number
highlight default link hycudaKeyword PreProc
highlight default link hycudaLoop hycudaKeyword
highlight default link hycudaFile String
highlight default link hycudaLabel Function
highlight default link hycudaMode StorageClass
highlight default link hycudaRole hycudaMode

let b:current_syntax = 'hycuda'
