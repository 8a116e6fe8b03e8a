parse: [hello, a large coffee, a coffee for Will, I will have tea, zzz qqq]
