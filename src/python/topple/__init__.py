"""Movies, pictures and figures of physics runs, made by the topple program."""
