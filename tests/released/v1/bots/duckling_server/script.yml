parse: [guten Tag, Guten Tag, einen Tisch bitte für dreizehn]
