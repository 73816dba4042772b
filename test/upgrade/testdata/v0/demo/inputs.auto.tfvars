wordcount = "wordcount"
