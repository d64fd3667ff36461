message(WARNING "This package has a libllama for one kind of processor, and may crash on another. "
                "scripts/package makes one for all.")
