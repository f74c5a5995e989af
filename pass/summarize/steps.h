#pragma once

#include "pass/summarize/texts.h"

namespace lockgap::pass {

/// Writes down an expanded function. `required` are the locks that it must be called with.
summary::Function summarize(llvm::Function& function, Notebook& notebook, Texts& texts,
                            llvm::ArrayRef<std::string> required);

} // namespace lockgap::pass
