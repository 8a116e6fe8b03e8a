parse: [I cannot go to Berlin, "hello there, John Smith on Monday", Hello There]
